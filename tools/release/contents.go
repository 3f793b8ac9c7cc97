package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"casebook/internal/cli"
)

// shipped is the manual, and the data files that it tells users to read or copy.
var shipped = []string{
	"README.md", "CHANGELOG.md", "LICENSE", "docs", "examples",
	"lang/packs", "vocab/lexicon", "vocab/sources.tsv", "formgen/profiles", "format/*.tsv",
}

// completions has each shell with the name under which it looks for a script.
var completions = [][2]string{{"bash", "casebook.bash"}, {"fish", "casebook.fish"}, {"powershell", "casebook.ps1"}, {"zsh", "_casebook"}}

// commonFiles returns what every archive has. It takes only files that git
// tracks, so notes that someone left in examples never ship.
func (c checkout) commonFiles() ([]file, error) {
	names, err := c.run(nil, "git", append([]string{"ls-files", "-z", "--error-unmatch", "--"}, shipped...)...)
	if err != nil {
		return nil, err
	}
	var files []file
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		content, err := os.ReadFile(filepath.Join(c.root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, content, 0o644})
	}
	for _, shell := range completions {
		var script bytes.Buffer
		if cli.Run([]string{"completion", shell[0]}, nil, &script, os.Stderr) != 0 {
			return nil, fmt.Errorf("no completion for %s", shell[0])
		}
		files = append(files, file{"completions/" + shell[1], script.Bytes(), 0o644})
	}
	return files, nil
}
