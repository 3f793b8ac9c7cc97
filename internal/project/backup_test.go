package project_test

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

func TestABackupDuringWritesRestoresWholeIntoEitherDatabase(t *testing.T) {
	t.Parallel()
	projecttest.Each(t, func(t *testing.T, place func() string) {
		ctx, store := t.Context(), staffed(t, place())
		layer, _ := assigned(t, store, &casebook.Document{ID: "n", Text: awkward})
		projecttest.Import(t, store, false, &casebook.Document{ID: "empty"})
		check(t, store.SetPassword(ctx, "lead", "ana", password))
		refill(t, store, 1, "yes", 20)

		var writing sync.WaitGroup
		var acknowledged atomic.Int64
		var stop atomic.Bool
		started := make(chan struct{})
		writing.Go(func() {
			for i := 1; !stop.Load(); i++ {
				if _, err := store.Save(ctx, ana, layer, int64(i), []project.Entry{span(fmt.Sprint("a", i), 0, "SignSymptom", 16, 21), span(fmt.Sprint("b", i), 0, "Procedure", 0, 1)}); err != nil {
					t.Error(err)
				}
				if acknowledged.Add(1) == 5 {
					close(started)
				}
			}
		})
		<-started
		var backup bytes.Buffer
		before := acknowledged.Load()
		err := store.Backup(ctx, "lead", &backup)
		stop.Store(true)
		writing.Wait()
		check(t, err)

		projecttest.Each(t, func(t *testing.T, place func() string) {
			location := place()
			if err := project.Restore(ctx, location, bytes.NewReader(backup.Bytes()[:backup.Len()-4])); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Fatalf("a cut backup gave %v", err)
			}
			check(t, project.Restore(ctx, location, bytes.NewReader(backup.Bytes())))
			if err := project.Restore(ctx, location, bytes.NewReader(backup.Bytes())); err == nil || !strings.Contains(err.Error(), "never overwrites") {
				t.Fatalf("restoring over a project gave %v", err)
			}
			restored := projecttest.Open(t, location)
			edits := must(restored.History(ctx, project.HistoryFilter{Who: "ana"}))(t)
			work := must(restored.OpenLayer(ctx, ana, layer))(t)
			if work.Version < before || len(work.Entries) != 2*int(work.Version) || !strings.Contains(edits[0].Detail, fmt.Sprintf(`"version":%d}`, work.Version)) {
				t.Errorf("%d saves came before the backup, which has version %d, %d marks and the last event %v", before, work.Version, len(work.Entries), edits[0])
			}
			equal(t, work.Text, awkward)
			equal(t, answers(t, restored, true), "fever=yes suggested;")
			must(restored.SignIn(ctx, "ana", password, "here"))(t)
			projecttest.Import(t, restored, false, &casebook.Document{ID: "later", Text: "fever"})
			equal(t, len(must(restored.Search(ctx, "lead", "fever", false, 0))(t)), 2)
		})
	})
}
