package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"casebook/internal/shareddata"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"casebook": func() { os.Exit(Main()) }})
}

// TestScripts runs the real command from testdata/script. Scripts have $REPO,
// $SHARED, and two commands besides testscript's own:
//
//	status N casebook ARGS...   runs the command and expects that exit status
//	shared PATH                 skips the script if $SHARED/PATH is missing, or fails in CI
//
// UPDATE=1 rewrites the files that cmp compares with.
func TestScripts(t *testing.T) {
	root := shareddata.Root(t)
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", root)
			env.Setenv("SHARED", filepath.Join(root, "..", "shared"))
			env.Values["T"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "shared": needShared},
	})
}

func expectStatus(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func needShared(script *testscript.TestScript, _ bool, args []string) {
	if _, err := os.Stat(filepath.Join(script.Getenv("SHARED"), args[0])); err == nil {
		return
	}
	if shareddata.Required() {
		script.Fatalf("CI needs ../shared/%s", args[0])
	}
	script.Value("T").(testscript.T).Skip("needs ../shared/" + args[0])
}
