package cli

import (
	"bufio"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"casebook/internal/shareddata"
	"casebook/internal/testkit"
)

// reader follows a page of the manual in a copy of examples, as a person would.
//
//	```sh         each line is run by the shell and must succeed; lines that start with "go" are passed over
//	```sh fails   each line must exit with status 1
//	```text       the commands so far must have printed these lines
//	any other     some file must have these lines
//
// In what is shown, spacing does not count and "…" stands for anything.
type reader struct {
	*testing.T
	dir, home string
	printed   strings.Builder
}

// follow runs a page. On reaching a heading, it does what byHand has for it.
func follow(t *testing.T, name string, byHand map[string]func(*reader)) *reader {
	if runtime.GOOS == "windows" {
		t.Skip("the guides are written for a Unix shell")
	}
	root, r := shareddata.Root(t), &reader{T: t, dir: t.TempDir(), home: t.TempDir()}

	if err := os.CopyFS(filepath.Join(r.dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	for _, part := range parts(readFile(t, filepath.Join(root, name))) {
		switch part.kind {
		case prose:
		case heading:
			if act := byHand[part.text]; act != nil {
				act(r)
			}
		case "sh", "sh fails":
			for line := range strings.Lines(part.text) {
				r.run(strings.TrimSpace(line), part.kind == "sh fails")
			}
		case "text":
			if !pattern(part.text).MatchString(r.printed.String()) {
				t.Errorf("%s shows\n%sbut the commands printed\n%s", name, part.text, &r.printed)
			}
		default:
			if !r.someFileMatches(pattern(part.text)) {
				t.Errorf("%s shows this, which is in no file:\n%s", name, part.text)
			}
		}
	}
	return r
}

func pattern(shown string) *regexp.Regexp {
	words := strings.Fields(regexp.QuoteMeta(shown))
	return regexp.MustCompile("(?s)" + strings.NewReplacer(`\s+…\s+`, `.*`, "…", ".*").Replace(strings.Join(words, `\s+`)))
}

func (r *reader) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.home}
	return cmd
}

func (r *reader) run(line string, fails bool) {
	r.Helper()
	line = strings.Replace(line, "go run ./cmd/casebook", "casebook", 1)
	switch line, _, _ = strings.Cut(line, " #"); {
	case strings.HasPrefix(line, "go "):
	case strings.HasPrefix(line, "cd "):
		r.dir = filepath.Join(r.dir, strings.Fields(line)[1])
	case strings.HasPrefix(line, "casebook serve"):
		r.serve(line)
	default:
		cmd := r.command(line)
		printed, err := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); fails && status != exitFailed || !fails && err != nil {
			r.Fatalf("%s\nexit status %d: %s", line, status, printed)
		}
		r.printed.Write(printed)
	}
}

// serve starts the workbench on a free port, opens it, and stops it.
func (r *reader) serve(line string) {
	cmd := r.command("exec " + line + " --listen 127.0.0.1:0 2>&1")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.Fatal(err)
	}
	address := ""
	for lines := bufio.NewScanner(stdout); address == "" && lines.Scan(); {
		r.printed.WriteString(lines.Text() + "\n")
		if after, found := strings.CutPrefix(lines.Text(), "The workbench is at "); found {
			address = strings.Fields(after)[0]
		}
	}
	response, err := http.Get(address + "/signin")
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		r.Fatalf("%s\n%v %v\n%s", line, response, err, &r.printed)
	}
	_ = cmd.Process.Kill()
	_, _ = io.Copy(io.Discard, stdout)
	_ = cmd.Wait()
}

func (r *reader) someFileMatches(shown *regexp.Regexp) (found bool) {
	_ = fs.WalkDir(os.DirFS(r.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		found = found || err == nil && !entry.IsDir() && shown.MatchString(r.file(path))
		return err
	})
	return found
}

func (r *reader) file(name string) string {
	r.Helper()
	return readFile(r.T, filepath.Join(r.dir, name))
}

func (r *reader) write(name, content string) {
	r.Helper()
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600); err != nil {
		r.Fatal(err)
	}
}

// expect checks that a file matches one pattern and not the other.
func (r *reader) expect(name, want, unwanted string) {
	r.Helper()
	if content := r.file(name); !regexp.MustCompile(want).MatchString(content) || regexp.MustCompile(unwanted).MatchString(content) {
		r.Errorf("%s should match %s and not %s:\n%s", name, want, unwanted, content)
	}
}

var readFile = testkit.ReadFile
