package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/web"
)

func TestNoAcknowledgedEditIsLostWhenTheServerIsKilled(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		location, names := place(), []string{"ana", "ben", "cyril", "dana"}
		study(t, location, names, &casebook.Document{ID: "n", Text: "fever"})
		s := serve(t, location)
		clients, acknowledged := make([]client, len(names)), make([]int, len(names))
		for i, name := range names {
			clients[i] = s.signIn(name, password)
		}
		for round := range 3 {
			var writers, busy sync.WaitGroup
			for i, c := range clients {
				path := fmt.Sprint("/api/v1/annotations/", decode[[]project.Layer](t, c.get("/api/v1/annotations"))[0].Number)
				busy.Add(1)
				writers.Go(func() {
					working := sync.OnceFunc(busy.Done)
					defer working()
					for sent := 1; ; sent++ {
						// The save that got no answer is sent again after the restart, as the editor does.
						save := fmt.Sprintf(`{"since": %[1]d, "changes": [{"id": "m%[1]d", "version": 0, "value": {"span": {"label": "Procedure", "start": 0, "end": 5}}}]}`, acknowledged[i])
						answer, err := c.try("PATCH", path, "application/json", strings.NewReader(save))
						if err != nil {
							return
						}
						equal(t, answer.status, http.StatusOK)
						if acknowledged[i]++; sent > 10+7*round {
							working()
						}
					}
				})
			}
			busy.Wait()
			s.kill()
			writers.Wait()
			s.restart()
			for i, c := range clients {
				work := decode[project.Work](t, c.get(fmt.Sprint("/api/v1/annotations/", decode[[]project.Layer](t, c.get("/api/v1/annotations"))[0].Number)))
				if n := len(work.Entries); n < acknowledged[i] || n > acknowledged[i]+1 || n != int(work.Version) {
					t.Fatalf("%d edits were acknowledged, and %d are there at version %d", acknowledged[i], n, work.Version)
				}
			}
		}
	})
}

func TestAJobOutlivesAStopAndAKill(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		t.Parallel() // it mostly waits for the dead worker's lease to end
		const notes = 1500
		location, docs := place(), []*casebook.Document{}
		for i := range notes {
			docs = append(docs, &casebook.Document{ID: fmt.Sprint(i), Lang: "en", Text: strings.Repeat("Seen on the ward today. ", 40) + "No fever."})
		}
		store, s := study(t, location, nil, docs...), serve(t, location)
		c := s.signIn("lead", password)
		decode[any](t, c.send("POST", "/api/v1/forms", feverForm))
		job := c.follow(decode[web.Job](t, c.send("POST", "/api/v1/jobs", `{"kind": "fill", "settings": {"form": 1}}`)), func(job web.Job) bool { return job.Done > 0 })
		if s.process.Process.Signal(syscall.SIGTERM) == nil { // Windows has no such signal
			check(t, s.process.Wait())
		}
		s.restart()
		job = c.follow(job, func(now web.Job) bool { return now.Done > job.Done+200 })
		s.restart()
		t.Logf("killed after %d of %d notes", job.Done, notes)
		equal(t, c.follow(job, func(web.Job) bool { return false }).Done, notes)
		written := 0
		for skip := 0; skip < notes; skip += project.PageSize {
			for _, record := range must(store.Records(t.Context(), project.User{Name: "lead", Role: project.Lead}, 1, false, skip))(t) {
				written += int(record.Version)
			}
		}
		equal(t, written, notes)
	})
}
