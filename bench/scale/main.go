//go:build unix

// Command scale times a hospital's archive on its way through the built binary: imported,
// de-identified, pre-annotated and filled, once in a project and once as plain files.
//
//	go run ./bench/scale                 # 150,000 notes and 42M words
//	go run ./bench/scale -notes 15000
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

var (
	notes    = flag.Int("notes", 150_000, "number of notes")
	source   = flag.String("source", "../shared/data/e3c/en/layer3.jsonl.gz", "texts to make the notes of")
	form     = flag.String("form", "../shared/data/dyspnea/form.json", "form to fill")
	ways     = flag.String("ways", "project,files", "what to time")
	database = flag.String("project", "", "URL of an empty PostgreSQL database, whose own time and memory are not counted (default SQLite)")
	keep     = flag.String("dir", "", "empty folder in which to work and leave the files (default a temporary one)")
)

type stage struct{ name, command string }

// Commands are split at spaces, and run in the folder of work.
var stages = map[string][]stage{
	"project": {
		{"Import", "project import notes.jsonl"},
		{"De-identify", "job deid"},
		{"Pre-annotate", "job preannotate"},
		{"Add the form", "project add form FORM --id form"},
		{"Fill", "job fill form"},
		{"Export the de-identified notes", "project export --set deidentified -o project-clean.jsonl"},
		{"Export the suggestions", "project export --set suggested -o project-suggested.jsonl"},
		{"Export the answers", "project export --form form --unreviewed -o project-answers.jsonl"},
	},
	"files": {
		{"Import", "convert notes.jsonl -o imported.jsonl"},
		{"De-identify", "deid imported.jsonl -o clean.jsonl"},
		{"Pre-annotate", "preannotate clean.jsonl -o suggested.jsonl"},
		{"Fill", "fill FORM clean.jsonl -o answers.jsonl"},
	},
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	dir := *keep
	if dir == "" {
		if dir, err = os.MkdirTemp("", "casebook-scale-"); err != nil {
			return err
		}
		defer os.RemoveAll(dir) //nolint:errcheck // the figures stand either way
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	if *form, err = filepath.Abs(*form); err != nil {
		return err
	}
	if err := goCommand("build", "-o", filepath.Join(dir, "casebook"), "./cmd/casebook"); err != nil {
		return err
	}
	words, err := writeNotes(dir)
	if err != nil {
		return err
	}
	fmt.Printf("%d notes and %.1fM words, on %d cores\n\n", *notes, float64(words)/1e6, runtime.GOMAXPROCS(0))
	fmt.Println("| Way | Stage | Wall time | CPU time | Peak memory |\n|---|---|---|---|---|")
	for way := range strings.SplitSeq(*ways, ",") {
		if stages[way] == nil {
			return fmt.Errorf("unknown way %q (have project, files)", way)
		}
		var total usage
		for _, stage := range stages[way] {
			used, err := measure(dir, stage.command)
			if err != nil {
				return fmt.Errorf("casebook %s: %w", stage.command, err)
			}
			used.print(way, stage.name)
			total = usage{total.wall + used.wall, total.cpu + used.cpu, max(total.peak, used.peak)}
		}
		total.print(way, "**All**")
	}
	if info, err := os.Stat(filepath.Join(dir, "casebook-project", "casebook.db")); err == nil {
		fmt.Printf("\nThe project's database has %d MB.\n", info.Size()>>20)
	}
	return nil
}

func goCommand(args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

type usage struct {
	wall, cpu time.Duration
	// peak is the most resident memory, in bytes.
	peak int64
}

func (u usage) print(way, stage string) {
	fmt.Printf("| %s | %s | %.1f s | %.1f s | %d MB |\n", way, stage, u.wall.Seconds(), u.cpu.Seconds(), u.peak>>20)
}

// measure fails unless the command processed every note.
func measure(dir, command string) (usage, error) {
	args := strings.Fields(command)
	for i := range args {
		if args[i] == "FORM" {
			args[i] = *form
		}
	}
	cmd := exec.Command(filepath.Join(dir, "casebook"), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CASEBOOK_PROJECT="+*database, "CASEBOOK_DEID_KEY=a key that only this benchmark uses")
	start := time.Now()
	if said, err := cmd.CombinedOutput(); err != nil {
		return usage{}, fmt.Errorf("%w: %s", err, said)
	}
	used := usage{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		used.peak <<= 10
	}
	return used, nil
}
