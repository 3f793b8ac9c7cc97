package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"casebook/internal/cli"
	"casebook/internal/shareddata"
)

// dist returns a folder that the release was written to. It must have this machine's target.
func dist(t *testing.T) string {
	t.Helper()
	folder := os.Getenv("CASEBOOK_TEST_RELEASE")
	if folder == "" {
		shareddata.Missing(t, "the folder of a release in CASEBOOK_TEST_RELEASE")
	}
	return folder
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	return string(printed)
}

// unpack opens an archive with other tools than those that wrote it, where it can.
func unpack(t *testing.T, archive string) string {
	t.Helper()
	folder := t.TempDir()
	top, zipped := strings.CutSuffix(filepath.Base(archive), ".zip")
	if zipped {
		content := read(t, archive)
		members, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err == nil {
			err = os.CopyFS(folder, members)
		}
		if err != nil {
			t.Fatal(err)
		}
	} else {
		output(t, exec.Command("tar", "-xzf", archive, "-C", folder))
	}
	return filepath.Join(folder, strings.TrimSuffix(top, ".tar.gz"))
}

func TestEachArchiveIsWhole(t *testing.T) {
	folder := dist(t)
	sums := strings.Split(strings.TrimSpace(string(read(t, folder, "SHA256SUMS"))), "\n")
	for _, line := range sums {
		sum, name, _ := strings.Cut(line, "  ")
		if got := fmt.Sprintf("%x", sha256.Sum256(read(t, folder, name))); got != sum {
			t.Errorf("%s has the checksum %s, not %s", name, got, sum)
		}
		top := unpack(t, filepath.Join(folder, name))
		for _, wanted := range []string{"LICENSE", "README.md", "docs/files.md", "examples/form.yaml", "lang/packs/en/qualifiers.txt",
			"completions/casebook.bash", "completions/_casebook", "completions/casebook.fish", "completions/casebook.ps1"} {
			if len(read(t, top, wanted)) == 0 {
				t.Errorf("%s: %s is empty", name, wanted)
			}
		}
		programs, _ := fs.Glob(os.DirFS(top), "casebook*")
		if len(programs) != 1 || strings.Contains(name, "windows") != strings.HasSuffix(programs[0], ".exe") {
			t.Fatalf("%s has the programs %v", name, programs)
		}
		build, err := buildinfo.ReadFile(filepath.Join(top, programs[0]))
		if err != nil {
			t.Fatal(err)
		}
		settings := map[string]string{}
		for _, setting := range build.Settings {
			settings[setting.Key] = setting.Value
		}
		if want := fmt.Sprintf("casebook-%s-%s-%s", cli.Version, settings["GOOS"], settings["GOARCH"]); filepath.Base(top) != want || settings["vcs.revision"] == "" {
			t.Errorf("%s holds %s, of the commit %q", name, want, settings["vcs.revision"])
		}
		notices := string(read(t, top, "THIRD-PARTY-NOTICES.txt"))
		for _, module := range build.Deps {
			if !strings.Contains(notices, "===== "+module.Path+"@"+module.Version+"\n\n--- ") {
				t.Errorf("%s has no notice for %s", name, module.Path)
			}
		}
	}
}

// TestAnotherCloneGivesTheSameBytes compares two clones, so that it holds whatever the state of this checkout.
func TestAnotherCloneGivesTheSameBytes(t *testing.T) {
	dist(t) // whoever made it has compiled the dependencies
	root, target := shareddata.Root(t), runtime.GOOS+"/"+runtime.GOARCH
	var sums []string
	for range 2 {
		t.Chdir(clone(t, root))
		folder := t.TempDir()
		if err := release(folder, []string{target}); err != nil {
			t.Fatal(err)
		}
		sums = append(sums, string(read(t, folder, "SHA256SUMS")))
		t.Setenv("TZ", "Asia/Tokyo")
		t.Setenv("GOAMD64", "v3")
	}
	if sums[0] != sums[1] || sums[0] == "" {
		t.Errorf("the checksums are\n%s%s", sums[0], sums[1])
	}
}

func clone(t *testing.T, root string) string {
	t.Helper()
	folder := t.TempDir()
	output(t, exec.Command("git", "clone", "--quiet", root, folder))
	return folder
}

func TestTheChangelogStartsWithThisVersion(t *testing.T) {
	_, newest, _ := strings.Cut(string(read(t, shareddata.Root(t), "CHANGELOG.md")), "\n## ")
	if version := strings.Fields(newest)[0]; version != cli.Version {
		t.Errorf("the changelog is at %s, and the program at %s", version, cli.Version)
	}
}

func TestAnUnknownTargetIsRefused(t *testing.T) {
	if err := release(t.TempDir(), []string{"macos/arm64"}); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("got %v", err)
	}
}
