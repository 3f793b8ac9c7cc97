package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"casebook/internal/shareddata"
)

const referenceIntroduction = `# Commands

This page is made from the program, and has what ` + "`casebook COMMAND --help`" + ` prints. ` + "`IN`" + ` is a file, a folder, or ` + "`-`" + `
for standard input. [Files](files.md) gives the formats and the exit statuses.
`

// TestCommandReference keeps docs/commands.md equal to the help. UPDATE=1 rewrites it.
func TestCommandReference(t *testing.T) {
	path, want := filepath.Join(shareddata.Root(t), "docs", "commands.md"), reference((&app{}).rootCommand())
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(readFile(t, path), "\r\n", "\n") != want {
		t.Error("docs/commands.md is out of date; run UPDATE=1 go test ./internal/cli -run TestCommandReference")
	}
}

func reference(root *cobra.Command) string {
	var index, body strings.Builder
	shared := map[string]string{}
	walk(root, func(cmd *cobra.Command) {
		if cmd.HasSubCommands() || cmd.Hidden {
			return
		}
		name := strings.TrimPrefix(cmd.CommandPath(), "casebook ")
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, anchor(name), cmd.Short)
		fmt.Fprintf(&body, "\n## %s\n\n```\n%s\n```\n\n%s\n", name, cmd.UseLine(), asMarkdown(cmp.Or(cmd.Long, cmd.Short+".")))
		if cmd.HasExample() {
			fmt.Fprintf(&body, "\n```sh\n%s\n```\n", regexp.MustCompile(`(?m)^  `).ReplaceAllString(cmd.Example, ""))
		}
		rows, also := flagRows(flagsIn(cmd, ownFlags)), []string{}
		for _, title := range flagSections[1:] {
			switch own := flagRows(flagsIn(cmd, title)); {
			case own == "":
			case shared[title] == "" || shared[title] == own:
				shared[title], also = own, append(also, fmt.Sprintf("[%s](#%s)", strings.TrimPrefix(title, "Flags for "), anchor(title)))
			default:
				rows += own
			}
		}
		if rows != "" {
			fmt.Fprintf(&body, "\n| Flag | Meaning |\n|---|---|\n%s", rows)
		}
		if len(also) > 0 {
			fmt.Fprintf(&body, "\nShared flags: %s.\n", strings.Join(also, ", "))
		}
	})
	for _, title := range flagSections[1:] {
		fmt.Fprintf(&body, "\n## %s\n\n| Flag | Meaning |\n|---|---|\n%s", title, shared[title])
	}
	return referenceIntroduction + "\n| Command | Does |\n|---|---|\n" + index.String() + body.String()
}

func flagRows(flags *pflag.FlagSet) (rows string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			rows += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), strings.ReplaceAll(asMarkdown(usage), "|", `\|`))
		}
	})
	return rows
}

func asMarkdown(help string) string {
	return strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`).Replace(help)
}
