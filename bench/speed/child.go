//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"syscall"
	"time"
)

// The first arguments of a child process.
const childWord, makeWord = "child", "make"

// callsOnOneNote is how many calls the time for one note is the mean of.
const callsOnOneNote = 20

// child makes an input, or times a feature in this process, and prints the usage.
func child(args []string, out io.Writer) error {
	way, name, files := args[0], args[2], args[3:]
	number, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	var used usage
	switch way {
	case makeWord:
		err = inputs[name].write(files[0], files[1], number)
	case viaLibrary:
		used, err = timeLibrary(name, files, number)
	case viaHTTP:
		used, err = timeHTTP(name, files, number)
	default:
		err = fmt.Errorf("unknown way %q", way)
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(used)
}

// timed gives the usage of one call of work.
func timed(size int, work func() error) (usage, error) {
	calls := 1
	if size == oneNote {
		calls = callsOnOneNote
	}
	start, cpu := time.Now(), ownCPU()
	for range calls {
		if err := work(); err != nil {
			return usage{}, err
		}
	}
	return usage{Wall: time.Since(start) / time.Duration(calls), CPU: (ownCPU() - cpu) / time.Duration(calls)}, nil
}

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // fails only on wrong arguments
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
