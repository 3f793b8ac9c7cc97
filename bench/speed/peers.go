//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// peer is a script that times Casebook and other tools in one run.
type peer struct {
	// name is what -only matches.
	name string
	// modules are imported to see whether an interpreter has the packages. The first names its environment.
	modules, packages string
	script            string
	// args follow the binary's path.
	args []string
}

var peers = []peer{
	{"peers: preannotate spaCy medspaCy", "medspacy, spacy", "medspacy numpy<2", "bench/preannotate/compare.py", []string{"5"}},
	{"peers: ner python-crfsuite", "pycrfsuite", "python-crfsuite", "bench/ner/crfsuite.py", []string{"ncbi"}},
	{"peers: XMI dkpro-cassis", "cassis", "dkpro-cassis", "bench/cassis/compare.py", []string{"../shared/data/e3c/it/layer1"}},
}

var encoderPeer = peer{modules: "torch, transformers, onnx, onnxruntime", packages: "torch transformers onnx onnxruntime sentencepiece", script: "bench/encoder/speed.py"}

func (b *bench) runPeers() error {
	header := "\n### Peers\n\n" + tableHead("Work", "Peer", "Wall", "CPU", "Peer's wall", "Peer's CPU", "Times as fast", "By CPU")
	var failures []error
	for _, p := range peers {
		if !b.only.MatchString(p.name) {
			continue
		}
		var lines bytes.Buffer
		python, err := b.python(p)
		if err == nil {
			err = b.relay(&lines, python, append([]string{p.script, b.binary()}, p.args...)...)
		}
		for rows := json.NewDecoder(&lines); err == nil && rows.More(); header = "" {
			var row struct {
				Work, Peer   string
				Ours, Theirs [2]float64
			}
			if err = rows.Decode(&row); err == nil {
				ours, theirs := inSeconds(row.Ours), inSeconds(row.Theirs)
				fmt.Fprint(b.out, header, tableRow(row.Work, row.Peer, duration(ours.Wall), duration(ours.CPU), duration(theirs.Wall), duration(theirs.CPU),
					ratio(theirs.Wall, ours.Wall), ratio(theirs.CPU, ours.CPU)))
			}
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func inSeconds(wallAndCPU [2]float64) usage {
	return usage{Wall: time.Duration(wallAndCPU[0] * float64(time.Second)), CPU: time.Duration(wallAndCPU[1] * float64(time.Second))}
}

func (b *bench) runEncoder(model string) error {
	model, err := filepath.Abs(model)
	if err != nil {
		return err
	}
	python, err := b.python(encoderPeer)
	if err != nil {
		return err
	}
	exported := filepath.Join(b.dir, "exported")
	if err := errors.Join(b.relay(os.Stderr, "go", "build", "-o", filepath.Join(b.dir, "encoder"), "./bench/encoder"),
		b.relay(os.Stderr, b.binary(), "ner", "export", model, "-o", exported)); err != nil {
		return err
	}
	fmt.Fprint(b.out, "\n### Encoder\n\n```\n")
	defer fmt.Fprintln(b.out, "```")
	return b.relay(b.out, python, encoderPeer.script, model, exported)
}

// python returns an interpreter that has a peer's packages. Each peer gets an environment of its own, since their needs conflict.
func (b *bench) python(p peer) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(p.modules, ",")
	folder := filepath.Join(cache, "casebook-bench", name)
	own := filepath.Join(folder, "bin", "python")
	for _, python := range append(b.pythons, own) {
		if exec.Command(python, "-c", "import "+p.modules).Run() == nil {
			return python, nil
		}
	}
	fmt.Fprintf(os.Stderr, "installing %s in %s\n", p.packages, folder)
	if err := b.relay(os.Stderr, "python3", "-m", "venv", folder); err != nil {
		return "", err
	}
	return own, b.relay(os.Stderr, own, append([]string{"-m", "pip", "install", "--quiet"}, strings.Fields(p.packages)...)...)
}
