package cli

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

// part is a heading, a line of prose, or a fenced block, whose kind is what follows its fence.
type part struct{ kind, text string }

const heading, prose = "#", "prose"

func parts(markdown string) (all []part) {
	fenced := false
	for line := range strings.Lines(markdown) {
		switch kind, fence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case fence:
			if fenced = !fenced; fenced {
				all = append(all, part{kind: kind})
			}
		case fenced:
			all[len(all)-1].text += line
		case strings.HasPrefix(line, "#"):
			all = append(all, part{heading, strings.Trim(line, "# \r\n")})
		default:
			all = append(all, part{prose, line})
		}
	}
	return all
}

// manual returns every page by its path in the checkout.
func manual(t *testing.T) map[string][]part {
	root, pages := shareddata.Root(t), map[string][]part{}
	for _, glob := range []string{"*.md", "docs/*.md", "examples/*.md", "examples/*/*.md", "bench/*.md"} {
		names, _ := fs.Glob(os.DirFS(root), glob)
		for _, name := range names {
			pages[name] = parts(readFile(t, filepath.Join(root, name)))
		}
	}
	return pages
}

// anchor is the fragment that GitHub gives a heading.
func anchor(title string) string {
	return strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestLinksResolveAndEveryPageIsListed(t *testing.T) {
	root, pages, listed := shareddata.Root(t), manual(t), map[string]bool{}
	links, code := regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile("`[^`]*`")
	for name, page := range pages {
		for _, p := range page {
			if p.kind != prose {
				continue
			}
			for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(p.text, ""), -1) {
				file, fragment, _ := strings.Cut(link[1], "#")
				target := name
				if file != "" {
					target = path.Join(path.Dir(name), file)
				}
				listed[target] = listed[target] || name == "README.md"
				if _, err := os.Stat(filepath.Join(root, target)); err != nil || strings.HasPrefix(target, "..") {
					t.Errorf("%s links to %s, which is not in the checkout", name, link[1])
				} else if fragment != "" && !slices.ContainsFunc(pages[target], func(p part) bool { return p.kind == heading && anchor(p.text) == fragment }) {
					t.Errorf("%s links to %s, which has no such heading", name, link[1])
				}
			}
		}
	}
	for name := range pages {
		if path.Dir(name) == "docs" && !listed[name] {
			t.Errorf("README.md does not list %s", name)
		}
	}
}

// TestShownCommandsExist covers the commands that no test can run, since they need a user's files or servers.
func TestShownCommandsExist(t *testing.T) {
	root, checked := (&app{}).rootCommand(), 0
	commands, flags := regexp.MustCompile("(?m)(?:^|[|`] ?|^  )casebook ([a-z][^|`#\n]*)"), regexp.MustCompile(`--([a-z-]+)`)
	for name, page := range manual(t) {
		for _, p := range page {
			if p.kind == "text" {
				continue
			}
			for _, shown := range commands.FindAllStringSubmatch(p.text, -1) {
				cmd, _, _ := root.Find(strings.Fields(shown[1]))
				if checked++; cmd == root {
					t.Errorf("%s shows casebook %s, which is no command", name, shown[1])
				}
				for _, flag := range flags.FindAllStringSubmatch(shown[1], -1) {
					if flag[1] != "help" && !cmd.HasSubCommands() && cmd.Flags().Lookup(flag[1]) == nil {
						t.Errorf("%s gives %s the flag %s, which it lacks", name, cmd.CommandPath(), flag[0])
					}
				}
			}
		}
	}
	if checked < 50 {
		t.Errorf("found only %d commands", checked)
	}
}
