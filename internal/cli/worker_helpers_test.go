package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"casebook"
	"casebook/internal/testkit"
	"casebook/llm/llmtest"
)

// process is the real command, running in the background.
type process struct {
	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}
	mutex sync.Mutex
	said  bytes.Buffer
}

func startProcess(t testing.TB, args ...string) *process {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs signals")
	}
	p := &process{t: t, cmd: exec.Command("casebook", args...), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = p, p
	testkit.Check(t, p.cmd.Start())
	go func() {
		defer close(p.ended)
		_ = p.cmd.Wait() // wait gives the status
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("casebook %s said:\n%s", args[0], p.output())
		}
	})
	return p
}

func (p *process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.said.Write(data)
}

func (p *process) output() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.said.String()
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// await returns the last group of a pattern, once the process has said it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	for wanted := regexp.MustCompile(pattern); ; time.Sleep(10 * time.Millisecond) {
		ended := p.hasEnded()
		if match := wanted.FindStringSubmatch(p.output()); match != nil {
			return match[len(match)-1]
		} else if ended {
			p.t.Fatalf("it ended without saying %s", pattern)
		}
	}
}

func (p *process) wait() int {
	<-p.ended
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	p.wait()
}

func (p *process) stopCleanly() {
	p.t.Helper()
	testkit.Check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	if status := p.wait(); status != exitOK {
		p.t.Fatalf("exit status %d after SIGTERM", status)
	}
}

// get asks a worker's own monitor.
func (p *process) get(path string) (status int, body string) {
	p.t.Helper()
	response, err := http.Get(p.await(`(http://\S+)/healthz`) + path)
	testkit.Check(p.t, err)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(testkit.Must(io.ReadAll(response.Body))(p.t))
}

func startWorker(t testing.TB, location string, flags ...string) *process {
	t.Helper()
	p := startProcess(t, append([]string{"worker", "--project", location, "--metrics", "127.0.0.1:0", "--workers", "1"}, flags...)...)
	p.await("is ready")
	return p
}

// askingAt are the flags for a stand-in, which gets one call at a time.
func askingAt(server *llmtest.Server) []string {
	return []string{"--llm", server.URL, "--llm-model", "stand-in", "--llm-cache", "off", "--llm-concurrency", "1", "--llm-retries", "0"}
}

// inProject runs a command that must succeed, and returns its results.
func inProject(t testing.TB, location string, args ...string) string {
	t.Helper()
	var messages bytes.Buffer
	cmd := exec.Command("casebook", append(args, "--project", location)...)
	cmd.Stderr = &messages
	results, err := cmd.Output()
	if err != nil {
		t.Fatalf("casebook %s: %v: %s", strings.Join(args, " "), err, &messages)
	}
	return strings.TrimSpace(string(results))
}

const feverForm = `{"id": "fever", "lang": "en", "items": [{"id": "fever", "label": "fever", "type": "yesno"}, {"id": "hb", "label": "haemoglobin", "type": "result"}]}`

// inventStudy makes a project with feverForm, and notes that each name their ward. A patient's notes lie far apart.
func inventStudy(t testing.TB, location string, notes, patients int) {
	t.Helper()
	var lines bytes.Buffer
	for i := range notes {
		testkit.Check(t, json.NewEncoder(&lines).Encode(casebook.Document{
			ID: fmt.Sprint("n", i), Lang: "en", Meta: casebook.Meta{"patient": fmt.Sprint("p", i%patients), "date": fmt.Sprintf("2024-03-%02d", 1+i/patients%28)},
			Text: fmt.Sprintf("Mrs Quillfeather was seen in ward-%d. %s. Hb %d.%d g/dl.", i, []string{"No fever", "She has fever", "Takes aspirin"}[i%7%3], 8+i%5, i%10),
		}))
	}
	dir := t.TempDir()
	notesPath, formPath := filepath.Join(dir, "notes.jsonl"), filepath.Join(dir, "form.json")
	testkit.Check(t, os.WriteFile(notesPath, lines.Bytes(), 0o600))
	testkit.Check(t, os.WriteFile(formPath, []byte(feverForm), 0o600))
	inProject(t, location, "project", "import", notesPath)
	inProject(t, location, "project", "add", "form", formPath)
	inProject(t, location, "project", "add", "form", formPath, "--id", "asked")
}

// readFever answers as a model would.
func readFever(call llmtest.Call) llmtest.Reply {
	answers := []map[string]string{}
	for quote, value := range map[string]string{"No fever": "no", "has fever": "yes"} {
		if strings.Contains(call.Question(), quote) {
			answers = append(answers, map[string]string{"item": "fever", "quote": quote, "value": value, "course": "unknown"})
		}
	}
	return llmtest.JSON(map[string]any{"answers": answers})
}
