//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The sizes, as multiples of the usual one.
const oneNote, usual, tenfold = 0, 1, 10

type usage struct {
	Wall, CPU time.Duration
	// peak is the most resident memory, in bytes.
	peak int64
}

type measuredKey struct {
	job  job
	size int
}

var placeholder = regexp.MustCompile(`^\{(\w+)(?::(\d+))?\}$`)

// measure runs a job once for each size, however often it is asked.
func (b *bench) measure(j job, size int) (usage, error) {
	if used, done := b.measured[measuredKey{j, size}]; done {
		return used, nil
	}
	args, err := b.arguments(j, size)
	if err == nil && j.after != "" {
		_, err = b.input(j.after, size)
	}
	if err != nil {
		return usage{}, err
	}
	once := func() (usage, error) {
		if j.makes == "" {
			defer os.RemoveAll(b.output(j, size)) //nolint:errcheck // the folder of work goes at the end
		}
		if j.way == viaCLI {
			used, _, err := b.process(b.binary(), args...)
			return used, err
		}
		return b.inChild(append([]string{j.way, strconv.Itoa(size)}, args...)...)
	}
	runs := make([]usage, 1)
	if size == oneNote && j.way == viaCLI {
		runs = make([]usage, b.repeats)
	}
	for i := range runs {
		if runs[i], err = once(); err != nil {
			return usage{}, err
		}
	}
	slices.SortFunc(runs, func(x, y usage) int { return cmp.Compare(x.Wall, y.Wall) })
	b.measured[measuredKey{j, size}] = runs[len(runs)/2]
	return runs[len(runs)/2], nil
}

func (b *bench) arguments(j job, size int) (args []string, err error) {
	args = strings.Fields(j.command)
	for i, arg := range args {
		if arg[0] == '@' {
			args[i] = b.output(j, size)
		} else if named := placeholder.FindStringSubmatch(arg); named != nil {
			wanted, _ := strconv.Atoi(cmp.Or(named[2], strconv.Itoa(size)))
			if args[i], err = b.input(named[1], wanted); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}

func (b *bench) output(j job, size int) string {
	_, rest, _ := strings.Cut(j.command, "@")
	extension, _, _ := strings.Cut(rest, " ")
	return filepath.Join(b.dir, fmt.Sprint(cmp.Or(j.makes, "output"), "-", size, extension))
}

// input returns the path of a form, an input or a job's output, and makes it if it must.
func (b *bench) input(name string, size int) (string, error) {
	if form, found := forms[name]; found {
		return b.shared(form), nil
	}
	in, found := inputs[name]
	if !found {
		j := maker(name)
		_, err := b.measure(j, size)
		return b.output(j, size), err
	}
	path := filepath.Join(b.dir, fmt.Sprint(name, "-", size, in.extension()))
	if !b.made[path] {
		if _, err := b.inChild(makeWord, strconv.Itoa(in.amount(size, b.scale)), name, path, b.shared(in.source)); err != nil {
			return "", err
		}
		b.made[path] = true
	}
	return path, nil
}

func maker(name string) job {
	all := slices.Clone(helpers)
	for _, t := range tables {
		all = append(all, t.jobs...)
	}
	return all[slices.IndexFunc(all, func(j job) bool { return j.makes == name })]
}

// inChild has another copy of this program do some work. The system counts a parent's peak
// memory as its children's too, so the parent must never read or make an input itself.
func (b *bench) inChild(args ...string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	used, said, err := b.process(self, append([]string{childWord}, args...)...)
	if err == nil {
		err = json.Unmarshal(said, &used)
	}
	return used, err
}

// process fails unless the program succeeds, which Casebook does only if it processed every note.
func (b *bench) process(program string, args ...string) (usage, []byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), b.limit)
	defer cancel()
	var results, messages bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.dir, b.environment(), &results, &messages
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return usage{}, nil, fmt.Errorf("%s: %w: %.500s", strings.Join(args, " "), cmp.Or(ctx.Err(), err), &messages)
	}
	state := cmd.ProcessState
	used := usage{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		used.peak <<= 10
	}
	return used, results.Bytes(), nil
}
