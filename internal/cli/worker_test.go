package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"casebook/internal/project/projecttest"
	"casebook/internal/shareddata"
	"casebook/internal/testkit"
	"casebook/llm/llmtest"
)

// holding is a stand-in that answers some calls, and then keeps each waiting until it is released.
type holding struct {
	*llmtest.Server
	reached chan struct{}
	release func()
}

func holdAfter(t *testing.T, answered int) holding {
	reached, released := make(chan struct{}), make(chan struct{})
	h := holding{reached: reached, release: sync.OnceFunc(func() { close(released) })}
	h.Server = llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if call.Number == answered+1 {
			close(reached)
		}
		if call.Number > answered {
			<-released
		}
		return readFever(call)
	})
	t.Cleanup(h.release)
	return h
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%.2000s", part, got)
		}
	}
}

func TestThreeWorkersThroughAKillAndARestartGiveWhatOneProcessGives(t *testing.T) {
	t.Parallel()
	database, alone, model := projecttest.NewCluster(t), filepath.Join(t.TempDir(), "study"), filepath.Join(t.TempDir(), "tiny.model")
	inventStudy(t, alone, 330, 30)
	if startProcess(t, "ner", "train", filepath.Join(shareddata.Root(t), "ner", "testdata", "invented-train.jsonl"), "--epochs", "2", "-o", model).wait() != exitOK {
		t.Fatal("training failed")
	}
	inProject(t, alone, "project", "add", "model", model)
	inProject(t, alone, "project", "move", database.URL)
	asked := []string{"job", "fill", "asked", "--by", "patient", "--engine", "llm"}
	quick := [][]string{{"job", "deid"}, {"job", "preannotate"}, {"job", "tag", "tiny.model"}, {"job", "fill", "fever"}}
	inProject(t, alone, append(asked, askingAt(llmtest.Start(t, readFever))...)...)
	for _, job := range quick {
		inProject(t, alone, job...)
	}

	// A step is one patient's eleven notes, and each worker is held in the middle of one.
	var servers []holding
	var workers []*process
	for _, answered := range []int{15, 26, 37} {
		server := holdAfter(t, answered)
		servers, workers = append(servers, server), append(workers, startWorker(t, database.URL, append(askingAt(server.Server), "--lease", "6s")...))
		if len(workers) == 1 {
			inProject(t, database.URL, append(asked, "--detach")...)
		}
		<-server.reached
	}
	watcher := startProcess(t, "job", "watch", "1", "--project", database.URL)
	for _, job := range quick {
		inProject(t, database.URL, append(job, "--detach")...)
	}
	watcher.await(`job 1: \d+ of 330 notes`)
	workers[0].kill()
	database.Crash()
	servers[1].release() // its step ends while there is nowhere to commit it
	for _, worker := range workers[1:] {
		worker.await("out of reach")
		if status, _ := worker.get("/healthz"); status != http.StatusServiceUnavailable {
			t.Errorf("without a database, health is %d", status)
		}
	}
	database.Start()
	servers[2].release()

	if watcher.wait() != exitOK {
		t.Fatal("the job failed")
	}
	for _, job := range []string{"1", "2", "3", "4", "5"} {
		wantAll(t, inProject(t, database.URL, "job", "watch", job), "is done: 330 of 330 notes.")
	}
	for _, c := range []struct{ what, holds string }{
		{"--set=deidentified", "[NAME]"}, {"--set=suggested", `"label"`}, {"--set=tagged", `"by":"tagger"`}, {"--form=fever", `"9.1 g/dl"`}, {"--form=asked", `"by":"llm"`},
	} {
		export := []string{"project", "export", c.what, "--unreviewed"}
		one, three := inProject(t, alone, export...), inProject(t, database.URL, export...)
		if wantAll(t, one, c.holds); one != three {
			t.Errorf("%s differs:\n%.1000s\n%.1000s", c.what, one, three)
		}
	}
	wantAll(t, workers[1].output()+workers[2].output(), "its step is queued again")
	_, metrics := workers[1].get("/metrics")
	wantAll(t, metrics, `casebook_steps_total{kind="fill",outcome="done"}`, "casebook_llm_calls_total")
	if said := metrics + workers[1].output() + workers[2].output(); strings.Contains(said, "Quillfeather") {
		t.Error("a worker showed a note's text")
	}
	workers[1].stopCleanly()
	workers[2].stopCleanly()
}

func TestAStoppedWorkerHandsItsStepBack(t *testing.T) {
	t.Parallel()
	location, stuck := filepath.Join(t.TempDir(), "study"), holdAfter(t, 1)
	inventStudy(t, location, 3, 3)
	// With such a lease, only a step that is handed back is ever done.
	first := startWorker(t, location, append(askingAt(stuck.Server), "--lease", "24h")...)
	wantAll(t, inProject(t, location, "job", "workers"), "stand-in")
	inProject(t, location, "job", "fill", "asked", "--engine", "llm", "--detach")
	<-stuck.reached
	first.stopCleanly()

	stuck = holdAfter(t, 1)
	command := startProcess(t, append([]string{"job", "resume", "1", "--project", location, "--lease", "24h"}, askingAt(stuck.Server)...)...)
	<-stuck.reached
	testkit.Check(t, command.cmd.Process.Signal(os.Interrupt))
	if command.await("casebook job resume 1"); command.wait() != exitFailed {
		t.Error("an interrupted job command passed for a finished one")
	}

	last := llmtest.Start(t, readFever)
	wantAll(t, inProject(t, location, append([]string{"job", "resume", "1", "--lease", "24h"}, askingAt(last)...)...), "is done: 3 of 3 notes.")
	if calls := len(last.Calls()); calls != 1 {
		t.Errorf("%d calls for the one note that was left", calls)
	}
}

func TestANoteThatKillsEveryWorkerIsSetAside(t *testing.T) {
	t.Parallel()
	location, deadly := filepath.Join(t.TempDir(), "study"), make(chan struct{}, 100)
	inventStudy(t, location, 4, 4)
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if strings.Contains(call.Question(), "ward-2.") {
			deadly <- struct{}{}
			return llmtest.Reply{Hang: true}
		}
		return readFever(call)
	})
	flags := append(askingAt(server), "--lease", "3s")
	inProject(t, location, append([]string{"job", "fill", "asked", "--engine", "llm", "--detach"}, flags...)...)
	watcher := startProcess(t, "job", "watch", "1", "--project", location)
	for !watcher.hasEnded() {
		worker := startWorker(t, location, flags...)
		select {
		case <-deadly:
		case <-watcher.ended:
		}
		worker.kill()
	}
	if watcher.wait() != exitFailed {
		t.Error("a note was set aside, and the exit status does not say so")
	}
	wantAll(t, watcher.output(), "note n2: its worker stopped on every try", "is done: 4 of 4 notes, 1 set aside.")
	export := startProcess(t, "project", "export", "--form", "asked", "--unreviewed", "--project", location)
	export.wait()
	wantAll(t, export.output(), `"id":"n3"`, `"error":"its worker stopped`)
}

func TestAWorkerWaitsForItsLanguageModelAndKeepsItsKey(t *testing.T) {
	t.Setenv("CASEBOOK_LLM_KEY", "the-operator-s-key")
	location := filepath.Join(t.TempDir(), "study")
	inventStudy(t, location, 3, 3)
	var up atomic.Bool
	server := llmtest.Start(t, func(call llmtest.Call) llmtest.Reply {
		if !up.Load() || strings.Contains(call.Question(), "ward-1.") {
			return llmtest.Reply{Status: http.StatusInternalServerError}
		}
		return readFever(call)
	})
	command := startProcess(t, append([]string{"job", "fill", "asked", "--engine", "llm", "--project", location}, askingAt(server)...)...)
	command.wait()
	wantAll(t, command.output(), "failed after 0 of 3 notes.", "the language model does not answer")

	worker := startWorker(t, location, append(askingAt(server), "--lease", "8s")...)
	command = startProcess(t, "job", "resume", "1", "--project", location)
	worker.await("waiting for the language model")
	if status, _ := worker.get("/healthz"); status != http.StatusServiceUnavailable {
		t.Errorf("without its model, health is %d", status)
	}
	up.Store(true)
	command.wait()
	wantAll(t, command.output(), "note n1: ", "is done: 3 of 3 notes, 1 set aside.")
	wantAll(t, server.Calls()[0].Header.Get("Authorization"), "the-operator-s-key")
	files, _ := filepath.Glob(filepath.Join(location, "*"))
	for _, file := range files {
		if content := readFile(t, file); strings.Contains(content, "the-operator-s-key") || strings.Contains(content, strings.TrimPrefix(server.URL, "http://")) {
			t.Errorf("%s holds the model's key or address", file)
		}
	}
}
