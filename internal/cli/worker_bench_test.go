package cli

import (
	"testing"
	"time"

	"casebook/internal/project/projecttest"
	"casebook/llm/llmtest"
)

// BenchmarkWorkers times one job on one worker and on eight, each a process that puts one note at a time
// to a stand-in which takes half a second to answer. The time is that of the whole job command.
func BenchmarkWorkers(b *testing.B) {
	const notes, latency = 240, 500 * time.Millisecond
	database := projecttest.NewCluster(b)
	inventStudy(b, database.URL, notes, notes)
	server := llmtest.Start(b, func(call llmtest.Call) llmtest.Reply {
		time.Sleep(latency)
		return readFever(call)
	})
	timeWith := func(count int) float64 {
		for range count {
			defer startWorker(b, database.URL, askingAt(server)...).stopCleanly()
		}
		calls, start := len(server.Calls()), time.Now()
		inProject(b, database.URL, "job", "fill", "asked", "--engine", "llm")
		if made := len(server.Calls()) - calls; made != notes {
			b.Fatalf("%d calls for %d notes", made, notes)
		}
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one, eight := timeWith(1), timeWith(8)
		b.ReportMetric(one, "s/one")
		b.ReportMetric(eight, "s/eight")
		b.ReportMetric(one/eight, "speedup")
	}
}
