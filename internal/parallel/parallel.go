// Package parallel runs a stage of a stream on all cores without changing its order.
package parallel

import (
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"sync"
)

// aheadPerWorker bounds the items in flight, and so the memory of a stream.
const aheadPerWorker = 32

type task[In, Out any] struct {
	in       In
	out      Out
	err      error
	done     chan struct{}
	panicked *Panic
}

// Panic carries a panic from one of a stream's goroutines to its reader, who alone can recover from it.
type Panic struct {
	Cause any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Cause, p.Stack) }

// catch is deferred.
func catch(caught **Panic) {
	switch cause := recover().(type) {
	case nil:
	case *Panic:
		*caught = cause
	default:
		*caught = &Panic{cause, debug.Stack()}
	}
}

func (t *task[In, Out]) run(work func(In) (Out, error)) {
	defer catch(&t.panicked)
	t.out, t.err = work(t.in)
}

// Map yields work's result for each item, in the order of the input. An error
// in the input is passed on in its place, without calling work.
func Map[In, Out any](items iter.Seq2[In, error], work func(In) (Out, error)) iter.Seq2[Out, error] {
	return MapN(runtime.GOMAXPROCS(0), items, work)
}

// MapN is [Map] with a given number of workers.
func MapN[In, Out any](workers int, items iter.Seq2[In, error], work func(In) (Out, error)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		ordered := make(chan *task[In, Out], workers*aheadPerWorker)
		waiting := make(chan *task[In, Out], workers*aheadPerWorker)
		stop := make(chan struct{})
		var inputPanicked *Panic
		var running sync.WaitGroup
		defer running.Wait()
		defer close(stop)
		running.Go(func() {
			defer close(ordered)
			defer close(waiting)
			defer catch(&inputPanicked)
			for in, err := range items {
				t := &task[In, Out]{in: in, err: err, done: make(chan struct{})}
				select {
				case ordered <- t:
					waiting <- t
				case <-stop:
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				for t := range waiting {
					if t.err == nil && !stopped(stop) {
						t.run(work)
					}
					close(t.done)
				}
			})
		}
		for t := range ordered {
			if <-t.done; t.panicked != nil {
				panic(t.panicked)
			}
			if !yield(t.out, t.err) {
				return
			}
		}
		if inputPanicked != nil {
			panic(inputPanicked)
		}
	}
}

func stopped(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return false
	}
}

// Values streams a slice.
func Values[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// Collect reads a stream into a slice, and stops at its first error.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var all []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}
