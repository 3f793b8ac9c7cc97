// Casebook turns free-text clinical notes into filled Case Report Forms.
package main

import (
	"os"

	"casebook/internal/cli"
)

func main() { os.Exit(cli.Main()) }
