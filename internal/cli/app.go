// Package cli is the command line: it parses, calls the library and renders.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"casebook/internal/output"
	"casebook/internal/terminal"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// app is what every command shares. Results go to stdout, and all else to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	mutex       sync.Mutex // guards stderr and the fields below
	failedNotes int
	status      string // the progress line on show
}

// Main runs the process's command line and returns its exit status. An
// interrupt ends the process and leaves no unfinished file behind.
func Main() int {
	interrupts := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(interrupts, s)
		}
	}
	go func() {
		<-interrupts
		fmt.Fprintln(os.Stderr, "\ncasebook: interrupted")
		output.Exit(exitFailed)
	}()
	args := os.Args[1:]
	if runtime.GOOS == "windows" {
		args = expandWildcards(args)
	}
	return Run(args, os.Stdin, os.Stdout, os.Stderr)
}

// Run runs a command line and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	walk(root, func(cmd *cobra.Command) { markStart(cmd, &started) })

	cmd, _, _ := root.Find(args)
	err := checkDashes(cmd, args)
	if err == nil {
		cmd, err = root.ExecuteC()
	}
	a.showStatus("")
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			a.say("%s", line)
		}
		if _, usage := errors.AsType[usageError](err); usage || !started {
			fmt.Fprintf(stderr, "Usage: %s\nRun '%s --help' for more.\n", cmd.UseLine(), cmd.CommandPath())
			return exitUsage
		}
		return exitFailed
	}
	if a.failedNotes > 0 {
		a.say("%s failed; everything else was processed", count(a.failedNotes, "note"))
		return exitFailed
	}
	return exitOK
}

// markStart notes when a command's own work begins: any error before that is one of usage.
func markStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
}

// say writes a line to stderr. It is safe for concurrent use.
func (a *app) say(format string, args ...any) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.eraseStatus()
	fmt.Fprintln(a.stderr, "casebook:", terminal.Clean(fmt.Sprintf(format, args...)))
}

// warn reports what the user should know but is no failure.
func (a *app) warn(message string) { a.say("warning: %s", message) }

// count words a number of things that have a regular plural.
func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
