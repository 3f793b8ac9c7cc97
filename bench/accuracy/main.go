// Command accuracy reproduces the accuracy figures of the manual, and prints them by page.
// It needs bash, and the public data sets in ../shared.
//
//	go run ./bench/accuracy               # the figures that take minutes
//	go run ./bench/accuracy -all          # also those of encoders and language models, which take hours
//	go run ./bench/accuracy -only deid
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

func main() {
	all := flag.Bool("all", false, "also run the parts that take hours or download a model")
	only := flag.String("only", "", "run the parts whose page and title match this `PATTERN`")
	flag.Parse()
	log.SetFlags(0)
	pattern, err := regexp.Compile("(?i)" + *only)
	if err == nil {
		err = run(os.Stdout, pattern, *all)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// run goes on after a part fails.
func run(out io.Writer, only *regexp.Regexp, all bool) error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "casebook-accuracy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the figures stand either way
	s := shell{root: filepath.Dir(strings.TrimSpace(string(module))), dir: dir}
	if err := s.run(`test -d "$DATA" || { echo "the public data sets are not in $DATA"; exit 1; }; go build -o "$WORK/.." ./cmd/casebook`, os.Stderr); err != nil {
		return err
	}
	var failures []error
	for _, p := range parts {
		title := "docs/" + p.page + ": " + p.what
		if !only.MatchString(title) {
			continue
		}
		if fmt.Fprintf(out, "## %s\n\n", title); p.slow && !all {
			fmt.Fprint(out, "Slow, so it runs only with -all.\n\n")
			continue
		}
		start := time.Now()
		fmt.Fprintln(out, "```")
		if err := s.run(p.script, out); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", title, err))
		}
		fmt.Fprintf(out, "```\n\nThat took %.0f s.\n\n", time.Since(start).Seconds())
	}
	return errors.Join(failures...)
}

// shell runs scripts in the checkout at root. The binary lies in dir.
type shell struct{ root, dir string }

// chatter is what go test says besides the figures.
var chatter = regexp.MustCompile(`^(\s*--- PASS|=== (PAUSE|CONT)|PASS$|ok  |goos:|goarch:|pkg:|cpu:)`)

// prefix is what go test puts before a test's name or one of its lines.
var prefix = regexp.MustCompile(`^=== (RUN|NAME) +Test|\w+_test\.go:\d+: `)

func (s shell) run(script string, out io.Writer) error {
	work, err := os.MkdirTemp(s.dir, "work-")
	if err != nil {
		return err
	}
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
	// With CI set, a test that lacks its data fails, where it would skip and print no figure.
	cmd.Dir, cmd.Env = s.root, append(os.Environ(), "CI=1", "CASEBOOK_TEST_WITHOUT_DATA=", "WORK="+work,
		"DATA="+filepath.Join(s.root, "..", "shared", "data"), "PATH="+s.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	said, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewReader(said); err == nil; {
		var line string
		if line, err = lines.ReadString('\n'); !chatter.MatchString(strings.TrimSuffix(line, "\n")) {
			fmt.Fprint(out, prefix.ReplaceAllString(line, ""))
		}
	}
	return cmd.Wait()
}
