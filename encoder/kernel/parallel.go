package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every index below n, on the cores that are free.
func Each(n int, do func(i int)) {
	helpers := min(n, runtime.GOMAXPROCS(0)) - 1
	if helpers <= 0 {
		for i := range n {
			do(i)
		}
		return
	}
	// The caller waits for the work and not for the helpers, which may never get a core.
	var next atomic.Int64
	var pending sync.WaitGroup
	pending.Add(n)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
			pending.Done()
		}
	}
	for range helpers {
		go work()
	}
	work()
	pending.Wait()
}

// Ranges is [Each] over ranges of a fixed size that cover n.
func Ranges(n, size int, do func(from, to int)) {
	Each((n+size-1)/size, func(i int) { do(i*size, min(i*size+size, n)) })
}

// ranges is [Ranges] if the work is worth sharing.
func ranges(share bool, n, size int, do func(from, to int)) {
	if share {
		Ranges(n, size, do)
		return
	}
	for from := 0; from < n; from += size {
		do(from, min(from+size, n))
	}
}
