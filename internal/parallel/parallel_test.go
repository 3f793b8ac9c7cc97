package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestMapKeepsOrderOnAnyNumberOfWorkers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 300).Draw(t, "items")
		got, err := Collect(MapN(rapid.IntRange(1, 8).Draw(t, "workers"), Values(items), func(n int) (int, error) {
			for range n {
				runtime.Gosched()
			}
			return n, nil
		}))
		if err != nil || !slices.Equal(got, items) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestErrorsKeepTheirPlace(t *testing.T) {
	unread, failed := errors.New("unread"), errors.New("failed")
	items := func(yield func(int, error) bool) {
		_ = yield(1, nil) && yield(2, unread) && yield(2, nil) && yield(3, nil)
	}
	var got []error
	for _, err := range Map(items, func(n int) (int, error) { return n, map[int]error{2: failed}[n] }) {
		got = append(got, err)
	}
	if want := []error{nil, unread, failed, nil}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStoppingEndsAnEndlessStream(t *testing.T) {
	const workers = 2
	var read atomic.Int64
	endless := func(yield func(int, error) bool) {
		for yield(0, nil) {
			read.Add(1)
		}
	}
	MapN(workers, endless, func(n int) (int, error) { return n, nil })(func(int, error) bool { return false })
	if read.Load() > 2*workers*aheadPerWorker {
		t.Errorf("read %d items to yield one", read.Load())
	}
}

func TestAPanicReachesTheReaderInItsPlace(t *testing.T) {
	divide := func(n int) (int, error) { return 6 / n, nil }
	keep := func(n int) (int, error) { return n, nil }
	numbers := Values([]int{1, 2, 0, 3})
	for name, stream := range map[string]func(func(int, error) bool){"work": Map(numbers, divide), "input": Map(Map(numbers, divide), keep)} {
		var got []int
		var caught *Panic
		func() {
			defer catch(&caught)
			for n := range stream {
				got = append(got, n)
			}
		}()
		if caught == nil || !slices.Equal(got, []int{6, 3}) {
			t.Fatalf("%s: got %v, and the panic %v", name, got, caught)
		}
		if _, original := caught.Cause.(runtime.Error); !original {
			t.Errorf("%s: the cause is %v", name, caught.Cause)
		}
	}
}
