package cli

import (
	"sync/atomic"
	"testing"
	"time"

	"casebook/internal/project/projecttest"
	"casebook/llm/llmtest"
)

// BenchmarkWorkers times one job on eight workers and on one. Each is a process that has done a job before, and puts
// one note at a time to a stand-in which takes two seconds to answer. The time is that of the whole job command.
func BenchmarkWorkers(b *testing.B) {
	const notes = 96
	database := projecttest.NewCluster(b)
	inventStudy(b, database.URL, notes, notes)
	var latency atomic.Int64
	server := llmtest.Start(b, func(call llmtest.Call) llmtest.Reply {
		time.Sleep(time.Duration(latency.Load()))
		return readFever(call)
	})
	fill := func(wait time.Duration) float64 {
		latency.Store(int64(wait))
		calls, start := len(server.Calls()), time.Now()
		inProject(b, database.URL, "job", "fill", "asked", "--engine", "llm")
		if made := len(server.Calls()) - calls; made != notes {
			b.Fatalf("%d calls for %d notes", made, notes)
		}
		return time.Since(start).Seconds()
	}
	timeWith := func(count int) float64 {
		for range count {
			defer startWorker(b, database.URL, askingAt(server)...).stopCleanly()
		}
		fill(50 * time.Millisecond)
		return fill(2 * time.Second)
	}
	for b.Loop() {
		eight, one := timeWith(8), timeWith(1)
		b.ReportMetric(one, "s/one")
		b.ReportMetric(eight, "s/eight")
		b.ReportMetric(one/eight, "speedup")
	}
}
