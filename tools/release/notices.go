package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// pdfiumNotices covers the C and C++ code in the PDF reader, whose Go module has no notices for it.
//
//go:embed pdfium-notices.txt
var pdfiumNotices string

const preamble = `Casebook's binary includes the software below, unchanged, under the licences that follow.
The source of each Go module, those under the Mozilla Public License included, is at the
address that is its name, and "go mod download NAME@VERSION" fetches it.
The Go runtime and standard library have the same licence as golang.org/x/text.
`

var licenceName = regexp.MustCompile(`(?i)licen[cs]e|^(copying|notice|patents)`)

// notices joins the licences of all code in a target's binary.
func (c checkout) notices(env []string) ([]byte, error) {
	listed, err := c.run(env, "go", "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", "./cmd/casebook")
	if err != nil {
		return nil, err
	}
	// A package can have a licence of its own anywhere between it and its module's root.
	roots, folders := map[string]string{}, map[string][]string{}
	for line := range strings.Lines(listed) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, root := fields[0], fields[1]
		roots[module] = root
		for folder := fields[2]; len(folder) >= len(root); folder = filepath.Dir(folder) {
			folders[module] = append(folders[module], folder)
		}
	}
	all := bytes.NewBufferString(preamble)
	for _, module := range slices.Sorted(maps.Keys(roots)) {
		texts, err := licences(folders[module])
		if err != nil {
			return nil, err
		}
		if len(texts) == 0 {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be shipped", module)
		}
		fmt.Fprintf(all, "\n===== %s\n", module)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			fmt.Fprintf(all, "\n--- %s\n\n%s", strings.TrimPrefix(name, filepath.ToSlash(roots[module])+"/"), texts[name])
		}
	}
	fmt.Fprintf(all, "\n===== PDFium\n\n%s", pdfiumNotices)
	return all.Bytes(), nil
}

// licences returns, by path, the licence files in folders and in their subfolders of licences.
func licences(folders []string) (map[string][]byte, error) {
	texts := map[string][]byte{}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !licenceName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			if entry.IsDir() {
				nested, err := licences([]string{path})
				if err != nil {
					return nil, err
				}
				maps.Copy(texts, nested)
			} else if texts[filepath.ToSlash(path)], err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
	}
	return texts, nil
}
