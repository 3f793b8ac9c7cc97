package projecttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"casebook/internal/shareddata"
	"casebook/internal/testkit"
)

// Cluster is a PostgreSQL server that a test has to itself, and may stop. It listens on a socket only.
type Cluster struct {
	// URL names an empty database.
	URL      string
	t        testing.TB
	bin, dir string
}

// NewCluster runs a server until the test ends.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	if path, err := exec.LookPath("postgres"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		shareddata.Missing(t, "the programs of a PostgreSQL server")
	}
	dir := testkit.Must(os.MkdirTemp("/tmp", "casebook-cluster."))(t) //nolint:usetesting // a socket's path must be short, and open to the server's user
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(dir)) })
	c := &Cluster{URL: "postgres://postgres@/postgres?host=" + dir, t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir}
	if os.Geteuid() == 0 {
		testkit.Check(t, exec.Command("chown", "postgres", dir).Run())
	}
	c.run("initdb", "--username", "postgres", "--auth", "trust", "--encoding", "UTF8", "--locale", "C", "--no-sync")
	t.Cleanup(func() { _ = c.command("pg_ctl", "-m", "immediate", "stop").Run() }) // the test may have left it stopped
	c.Start()
	return c
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	words := append([]string{filepath.Join(c.bin, program), "-D", filepath.Join(c.dir, "data")}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		words = append([]string{"runuser", "-u", "postgres", "--"}, words...)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = "/"
	return cmd
}

func (c *Cluster) run(program string, args ...string) {
	c.t.Helper()
	if said, err := c.command(program, args...).CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v: %s", program, err, said)
	}
}

// Start returns when the server takes connections.
func (c *Cluster) Start() {
	c.run("pg_ctl", "-l", filepath.Join(c.dir, "log"), "-o", "-k "+c.dir+" -c listen_addresses= -c fsync=off", "-w", "-t", "600", "start")
}

// Crash ends the server without a shutdown, so that it has to recover.
func (c *Cluster) Crash() { c.run("pg_ctl", "-m", "immediate", "-w", "-t", "600", "stop") }
