package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"casebook/encoder"
	"casebook/encoder/hub"
	"casebook/ner"
)

// hub is the Hugging Face hub that the environment describes, with the progress of downloads shown.
func (a *app) hub() *hub.Client {
	const barWidth, megabyte = 20, 1 << 20
	client := hub.FromEnvironment()
	shown := ""
	var show func(done, total int)
	client.Progress = func(file string, done, total int64) {
		if file != shown {
			shown, show = file, a.steps(fmt.Sprintf("downloading %s (%d MB)", file, total/megabyte))
		}
		show(int(done>>10), int(total>>10))
		a.mutex.Lock()
		status := a.status
		a.mutex.Unlock()
		if filled := int(barWidth * done / total); status != "" && !strings.HasPrefix(status, "[") {
			a.showStatus("[" + strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled) + "] " + status)
		}
	}
	return client
}

// fineTuning holds the flags with which a command that trains a tagger fine-tunes an encoder.
type fineTuning struct {
	command, encoder, checkpoint string
	rate                         float64
	alone                        bool
}

func (f *fineTuning) addFlags(cmd *cobra.Command) {
	f.command = cmd.Name()
	cmd.Flags().StringVar(&f.encoder, "encoder", "", "fine-tune this Hugging Face model: a `NAME` on the hub, or a folder")
	cmd.Flags().BoolVar(&f.alone, "encoder-only", false, "do not blend the encoder with a linear tagger")
	cmd.Flags().Float64Var(&f.rate, "learning-rate", 0, "highest learning `RATE` with --encoder (default by its size)")
}

// fineTuner is the learner for --encoder.
func (t *training) fineTuner(ctx context.Context, partner *ner.Linear) (ner.Learner, error) {
	switch {
	case t.encoder == "":
		return nil, usagef("--learning-rate and --encoder-only need --encoder")
	case t.rate < 0 || t.rate > 0.1 || math.IsNaN(t.rate):
		return nil, usagef("--learning-rate must be above 0 and at most 0.1, such as 5e-5")
	case t.alone && len(t.unlabelled) > 0 && t.command != "bootstrap":
		return nil, usagef("--unlabelled teaches the linear tagger only; with --encoder-only, use such notes through ner bootstrap")
	}
	model, err := encoder.Open(ctx, t.encoder, t.app.hub())
	learner := &ner.Transformer{Encoder: model, Epochs: int(t.epochs), Rate: t.rate, Checkpoint: t.checkpoint}
	if t.alone {
		return learner, err
	}
	partner.Epochs = 0 // --epochs is the encoder's
	return &ner.Blend{Transformer: learner, Linear: partner}, err
}

// encoderFiles lists the files of an encoder that is a folder, which no output may replace.
func encoderFiles(name string) (paths []string) {
	entries, _ := os.ReadDir(name) // a name on the hub has none
	for _, entry := range entries {
		paths = append(paths, filepath.Join(name, entry.Name()))
	}
	return paths
}

// embedderChoice is the --encoder flag of the commands that compare meanings.
type embedderChoice struct {
	app  *app
	name string
}

func (a *app) embedderFlag(cmd *cobra.Command, usage string) *embedderChoice {
	choice := &embedderChoice{app: a}
	cmd.Flags().StringVar(&choice.name, "encoder", "", "sentence-transformers model, a `NAME` on the hub or a folder: "+usage)
	return choice
}

// open returns nil if no encoder was named.
func (c *embedderChoice) open(ctx context.Context) (*encoder.Embedder, error) {
	if c.name == "" {
		return nil, nil
	}
	embedder, err := encoder.OpenEmbedder(ctx, c.name, c.app.hub())
	if err != nil {
		return nil, err
	}
	if !embedder.Sentences {
		return nil, fmt.Errorf("%s has no 1_Pooling/config.json, so it was not trained to compare meanings and would find everything alike; "+
			"use one such as sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", c.name)
	}
	if folder, err := os.UserCacheDir(); err == nil {
		embedder.Cache = filepath.Join(folder, "casebook", "embeddings")
	}
	return embedder, nil
}
