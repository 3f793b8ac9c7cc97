//go:build unix

// Command speed times every feature through the command line, the library and HTTP: on one
// note, on the usual corpus and on ten times that, and beside the peers. It prints Markdown.
//
//	go run ./bench/speed                      # everything but the encoder and the hospital's archive
//	go run ./bench/speed -only 'deid|spaCy'   # the rows that match
//	go run ./bench/speed -quick               # a hundredth of the input and no peers, to see that it runs
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// bench is one run.
type bench struct {
	root, dir string // the checkout, and the folder of work
	only      *regexp.Regexp
	scale     float64
	repeats   int // of a command on one note
	limit     time.Duration
	pythons   []string
	out       io.Writer
	// made holds the inputs that exist, and measured what each job took at each size.
	made     map[string]bool
	measured map[measuredKey]usage
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, out io.Writer) (err error) {
	if len(args) > 0 && args[0] == childWord {
		return child(args[1:], out)
	}
	b := &bench{out: out, repeats: 5, made: map[string]bool{}, measured: map[measuredKey]usage{}}
	flags := flag.NewFlagSet("speed", flag.ExitOnError)
	only := flags.String("only", "", "run the rows whose feature, way and input, or whose peers, match this `PATTERN`")
	quick := flags.Bool("quick", false, "use a hundredth of each input, and no peers")
	peers := flags.Bool("peers", true, "run the peers")
	tagger := flags.String("encoder", "", "also time this `MODEL` from ner train --encoder beside PyTorch and ONNX Runtime")
	hospital := flags.Bool("hospital", false, "also run bench/scale, on 150,000 notes")
	flags.Float64Var(&b.scale, "scale", 1, "multiply the size of each input")
	flags.DurationVar(&b.limit, "timeout", 10*time.Minute, "longest time for one measurement")
	flags.Func("python", "`INTERPRETER` to use for the peers that it has (repeatable); the others are installed in your cache folder", func(path string) error {
		path, err := exec.LookPath(path)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		b.pythons = append(b.pythons, path)
		return err
	})
	_ = flags.Parse(args) // exits on an error
	if *quick {
		b.scale, b.repeats, *peers = b.scale/100, 1, false
	}
	if b.only, err = regexp.Compile("(?i)" + *only); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "casebook-speed-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // the figures stand either way
	if err := b.build(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%d cores, %s/%s, %s\n", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	failures := []error{b.runJobs()}
	if *peers {
		failures = append(failures, b.runPeers())
	}
	if *tagger != "" {
		failures = append(failures, b.runEncoder(*tagger))
	}
	if *hospital {
		fmt.Fprintln(out)
		failures = append(failures, b.relay(out, "go", "run", "./bench/scale"))
	}
	return errors.Join(failures...)
}

func (b *bench) build() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	b.root = filepath.Dir(strings.TrimSpace(string(module)))
	if _, err := os.Stat(b.shared("data")); err != nil {
		return fmt.Errorf("run this in a checkout that has the public data sets in ../shared: %w", err)
	}
	return b.relay(os.Stderr, "go", "build", "-o", b.binary(), "./cmd/casebook")
}

func (b *bench) binary() string { return filepath.Join(b.dir, "casebook") }

func (b *bench) shared(name string) string { return filepath.Join(b.root, "..", "shared", name) }

// relay runs a command in the checkout.
func (b *bench) relay(out io.Writer, name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.root, b.environment(), out, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}

// environment keeps the run out of the user's own keys, caches and projects.
func (b *bench) environment() []string {
	return append(os.Environ(), "CASEBOOK_DEID_KEY="+deidKey, "CASEBOOK_PROJECT=", "CASEBOOK_VOCAB_CACHE="+filepath.Join(b.dir, "vocabularies"),
		"ENCODER_BENCH="+filepath.Join(b.dir, "encoder"))
}

const deidKey = "a key that only this benchmark uses"
