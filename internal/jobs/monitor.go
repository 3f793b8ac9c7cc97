package jobs

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"casebook/internal/project"
)

// metrics count this process's work. Their labels are kinds and outcomes, never anything of a note.
type metrics struct {
	registry               *prometheus.Registry
	steps, notes, setAside *prometheus.CounterVec
	seconds                *prometheus.HistogramVec
}

func newMetrics(q *Queue) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: "casebook_" + name, Help: help}, labels)
	}
	gauge := func(name, help string, value func() int64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: "casebook_" + name, Help: help}, func() float64 { return float64(value()) })
	}
	up := map[bool]int64{false: 1}
	m.steps = counter("steps_total", "Tries at steps, by how they ended.", "kind", "outcome")
	m.notes = counter("notes_total", "Notes in the steps that were completed.", "kind")
	m.setAside = counter("notes_set_aside_total", "Notes that could not be done.", "kind")
	m.seconds = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "casebook_step_duration_seconds", Help: "How long completed steps took.", Buckets: prometheus.ExponentialBuckets(0.05, 3, 10),
	}, []string{"kind"})
	gauge("steps_active", "Steps under way.", q.busy.Load)
	gauge("database_up", "Whether the project's database answered when it was last asked.", func() int64 { return up[q.databaseDown.Load()] })
	if client := q.options.LLM; client != nil {
		gauge("llm_up", "Whether the language model answered when it was last asked.", func() int64 { return up[q.serverDown.Load()] })
		for name, value := range map[string]func() int{
			"calls":         func() int { return client.Usage().Calls },
			"prompt_tokens": func() int { return client.Usage().PromptTokens },
			"reply_tokens":  func() int { return client.Usage().ReplyTokens },
		} {
			options := prometheus.CounterOpts{Name: "casebook_llm_" + name + "_total", Help: "Use of the language model, as its server counts it."}
			with.NewCounterFunc(options, func() float64 { return float64(value()) })
		}
	}
	return m
}

func (m *metrics) ended(job project.Job, outcome string) {
	m.steps.WithLabelValues(job.Kind, outcome).Inc()
}

func (m *metrics) done(s *step, took time.Duration) {
	m.ended(s.Job, "done")
	m.notes.WithLabelValues(s.Kind).Add(float64(len(s.notes)))
	m.setAside.WithLabelValues(s.Kind).Add(float64(len(s.setAside)))
	m.seconds.WithLabelValues(s.Kind).Observe(took.Seconds())
}

// Monitor serves /healthz, and /metrics for Prometheus. Neither tells anything of a note, so they need no sign-in.
func (q *Queue) Monitor() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(q.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
		defer cancel()
		if _, err := q.store.Clock(ctx); err != nil {
			http.Error(w, "the database is out of reach", http.StatusServiceUnavailable)
		} else if q.serverDown.Load() {
			http.Error(w, errServerDown.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}
