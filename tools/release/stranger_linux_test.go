package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"casebook/internal/cli"
	"casebook/internal/shareddata"
)

// The variables by which a test tells its copy what to use, and that it has a network of its own.
const (
	programVariable  = "CASEBOOK_TEST_PROGRAM"
	isolatedVariable = "CASEBOOK_TEST_ISOLATED"
)

func TestAnArchiveWorksAlone(t *testing.T) {
	if program := os.Getenv(programVariable); program != "" {
		useAlone(t, program)
		return
	}
	top := unpack(t, filepath.Join(dist(t), fmt.Sprintf("casebook-%s-linux-%s.tar.gz", cli.Version, runtime.GOARCH)))
	runOffline(t, filepath.Join(top, "casebook"))
}

func TestGoInstallWorksAlone(t *testing.T) {
	if program := os.Getenv(programVariable); program != "" {
		useAlone(t, program)
		return
	}
	dist(t) // outside a run of the release, this is too slow
	bin, install := t.TempDir(), exec.Command("go", "install", "./cmd/casebook")
	install.Dir, install.Env = clone(t, shareddata.Root(t)), append(os.Environ(), "GOBIN="+bin)
	output(t, install)
	if err := os.RemoveAll(install.Dir); err != nil {
		t.Fatal(err)
	}
	runOffline(t, filepath.Join(bin, "casebook"))
}

// runOffline runs the test again in an empty folder, with an empty home, no
// other environment and, where the system allows it, no network but loopback.
func runOffline(t *testing.T, program string) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	again := func(test string) *exec.Cmd {
		cmd := exec.Command(self, "-test.v", "-test.run=^"+test+"$")
		cmd.Dir, cmd.Env = t.TempDir(), []string{"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), programVariable + "=" + program}
		return cmd
	}
	isolated := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Env = append(cmd.Env, isolatedVariable+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		return cmd
	}
	cmd := again(t.Name())
	if err := isolated(again("")).Run(); err == nil {
		cmd = isolated(cmd)
	} else {
		t.Logf("the network stays, since this system allows no namespace: %v", err)
	}
	if printed := output(t, cmd); !strings.Contains(printed, "--- PASS: "+t.Name()) {
		t.Errorf("the test did not run:\n%s", printed)
	}
}

func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	}
	m.Run()
}

// raiseLoopback turns on the loopback of a new network namespace.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// useAlone does what a newcomer does first.
func useAlone(t *testing.T, program string) {
	if os.Getenv(isolatedVariable) != "" {
		devices, _ := net.Interfaces()
		for _, device := range devices {
			if device.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
				t.Fatalf("%s is up", device.Name)
			}
		}
	}
	if version := output(t, exec.Command(program, "--version")); !strings.HasPrefix(version, "casebook version "+cli.Version+" (") {
		t.Errorf("--version prints %s", version)
	}
	for name, content := range map[string]string{
		"form.yaml": "items: [{id: fever, label: fever, type: yesno}, {id: hb, label: haemoglobin, type: number, unit: g/dl}]",
		"note.txt":  "La paziente nega febbre da una settimana. Agli esami del sangue emoglobina 91 g/l.",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if answers := output(t, exec.Command(program, "fill", "form.yaml", "note.txt", "--to", "csv")); !strings.Contains(answers, "note,no,9.1") {
		t.Errorf("fill prints %s", answers)
	}
	useWorkbench(t, program)
}

// useWorkbench signs in to the example study, and fetches its first page with all that it loads.
func useWorkbench(t *testing.T, program string) {
	server := exec.CommandContext(t.Context(), program, "serve", "--demo", "--listen", "127.0.0.1:0")
	server.Stderr = os.Stderr
	stdout, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	password, address := "", ""
	for lines := bufio.NewScanner(stdout); address == "" && lines.Scan(); {
		if _, after, found := strings.Cut(lines.Text(), "with the password "); found {
			password = after
		}
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	body := func(response *http.Response, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close() //nolint:errcheck // it has been read
		content, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK || len(content) == 0 {
			t.Fatalf("%s: %s, %v", response.Request.URL, response.Status, err)
		}
		return string(content)
	}
	page := body(browser.PostForm(address+"/signin", url.Values{"name": {"lead"}, "password": {password}})) //nolint:bodyclose // body closes it
	assets := regexp.MustCompile(`"(/static/[^"]+)"`).FindAllStringSubmatch(page, -1)
	if !strings.Contains(page, "Sign out") || len(assets) == 0 {
		t.Fatalf("the first page is\n%s", page)
	}
	for _, asset := range assets {
		body(browser.Get(address + asset[1])) //nolint:bodyclose // body closes it
	}
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("serve ended with %v", err)
	}
}
