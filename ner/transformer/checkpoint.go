package transformer

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"casebook/encoder"
	"casebook/internal/output"
)

// A checkpoint is a line with this and the key of its training, a line of JSON with the state, and the trainer's state.
const checkpointMark = "casebook-checkpoint "

// key changes with anything that would change the result.
func (c *course) key() (string, error) {
	fingerprint, err := c.Encoder.Fingerprint()
	digest := sha256.New()
	fmt.Fprintln(digest, version, fingerprint, c.start, c.Epochs, c.Rate, c.folds)
	for _, e := range c.examples {
		fmt.Fprintln(digest, e.Folds, e.Auxiliary, e.samples)
	}
	return fmt.Sprintf("%s%x\n", checkpointMark, digest.Sum(nil)), err
}

// save writes a checkpoint if one is due.
func (c *course) save(ctx context.Context, trainer *encoder.Trainer) error {
	if c.Checkpoint == "" || ctx.Err() == nil && time.Since(c.saved) < cmp.Or(c.CheckpointEvery, 5*time.Minute) {
		return nil
	}
	key, err := c.key()
	if err != nil {
		return err
	}
	file, err := output.Create(c.Checkpoint, nil)
	if err != nil {
		return err
	}
	defer file.Abort()
	c.state.Steps = trainer.Steps
	_, err = io.WriteString(file, key)
	if err = cmp.Or(err, json.NewEncoder(file).Encode(c.state), trainer.WriteState(file)); err != nil {
		return fmt.Errorf("write checkpoint: %w", err)
	}
	defer func() { c.saved = time.Now() }()
	return file.Close()
}

// resume goes on from the checkpoint, if there is one. That of another training is not thrown away unasked.
func (c *course) resume(trainer *encoder.Trainer) error {
	file, err := os.Open(c.Checkpoint)
	if c.Checkpoint == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	key, err := c.key()
	if err != nil {
		return err
	}
	lines := bufio.NewReader(file)
	if first, _ := lines.ReadString('\n'); !strings.HasPrefix(first, checkpointMark) {
		return fmt.Errorf("%s is in the way of the checkpoint; move it", c.Checkpoint)
	} else if first != key {
		return fmt.Errorf("%s is the checkpoint of a training with other notes or settings; repeat that one, or delete the file", c.Checkpoint)
	}
	line, _ := lines.ReadBytes('\n')
	start := int64(len(key) + len(line))
	size, err := file.Seek(0, io.SeekEnd)
	if err = cmp.Or(err, json.Unmarshal(line, &c.state), trainer.ReadState(io.NewSectionReader(file, start, size-start))); err != nil {
		return fmt.Errorf("the checkpoint %s is damaged (%w); delete it to start again", c.Checkpoint, err)
	}
	trainer.Steps = c.state.Steps
	return nil
}

func (c *course) removeCheckpoint() error {
	if err := os.Remove(c.Checkpoint); c.Checkpoint != "" && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
