// Command release builds an archive for each target, and a file of their
// checksums. One commit and one version of Go always give the same bytes.
//
//	go run ./tools/release [-o FOLDER] [SYSTEM/PROCESSOR...]
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"casebook/internal/cli"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	folder := flag.String("o", "dist", "`FOLDER` for the archives")
	flag.Usage = func() {
		log.Printf("Usage: go run ./tools/release [-o FOLDER] [TARGET...]\nThe targets are %s; the default is all.", strings.Join(allTargets, ", "))
		flag.PrintDefaults()
	}
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(*folder, targets); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(folder string, targets []string) error {
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("unknown target %q (have %s)", target, strings.Join(allTargets, ", "))
		}
	}
	from, err := openCheckout()
	if err != nil {
		return err
	}
	common, err := from.commonFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		name, archive, err := from.archive(target, common)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums.Bytes(), 0o644)
}

// checkout is the clone that a release is made from.
type checkout struct {
	root      string
	committed time.Time // stands in the archives for the time of every file
}

func openCheckout() (checkout, error) {
	root, err := checkout{}.run(nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return checkout{}, err
	}
	c := checkout{root: root}
	date, err := c.run(nil, "git", "log", "-1", "--no-show-signature", "--format=%cI")
	if err != nil {
		return c, err
	}
	committed, err := time.Parse(time.RFC3339, date)
	c.committed = committed.UTC()
	return c, err
}

func (c checkout) archive(target string, common []file) (name string, archive []byte, err error) {
	system, processor, _ := strings.Cut(target, "/")
	// The builder's own settings must not reach the binary. .ci/run has these
	// GOFLAGS too, so that it compiles each package once.
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off",
		"GOFLAGS=-trimpath -gcflags=all=-dwarf=false"}
	binary, err := c.build(env)
	if err != nil {
		return "", nil, err
	}
	notices, err := c.notices(env)
	if err != nil {
		return "", nil, err
	}
	top := fmt.Sprintf("casebook-%s-%s-%s", cli.Version, system, processor)
	program, extension, write := "casebook", ".tar.gz", writeTar
	if system == "windows" {
		program, extension, write = "casebook.exe", ".zip", writeZip
	}
	files := append([]file{{program, binary, 0o755}, {"THIRD-PARTY-NOTICES.txt", notices, 0o644}}, common...)
	var packed bytes.Buffer
	err = write(&packed, top, files, c.committed)
	return top + extension, packed.Bytes(), err
}

func (c checkout) build(env []string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "casebook-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a leftover does not spoil the release
	path := filepath.Join(scratch, "casebook")
	if _, err := c.run(env, "go", "build", "-buildvcs=true", "-ldflags=-s -w", "-o", path, "./cmd/casebook"); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// run returns what a command prints in the checkout.
func (c checkout) run(env []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.root, append(os.Environ(), env...), os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}
