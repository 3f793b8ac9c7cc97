//go:build unix

package cli

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAnInterruptLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	cmd := exec.Command("casebook", "convert", "-", "-o", filepath.Join(folder, "out.jsonl"))
	stdin, _ := cmd.StdinPipe()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The report of the second line shows that the first has been written.
	_, _ = io.WriteString(stdin, `{"id": "a", "text": "x"}`+"\nbroken\n")
	_, _ = bufio.NewReader(stderr).ReadString('\n')
	during, _ := os.ReadDir(folder)
	// A shell starts background jobs with SIGINT ignored, so the test sends its twin.
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	after, _ := os.ReadDir(folder)
	if status := cmd.ProcessState.ExitCode(); status != exitFailed || len(during) != 1 || len(after) != 0 {
		t.Errorf("exit status %d, with files %v during the run and %v after it", status, during, after)
	}
}
