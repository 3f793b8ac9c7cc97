package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/llm/llmtest"
)

func TestABrowserChoosesAmongTheOperatorsModelsAndFillsByVisit(t *testing.T) {
	t.Parallel()
	model := llmtest.Start(t, func(llmtest.Call) llmtest.Reply { return llmtest.Reply{Text: `{"answers":[]}`} })
	location := projecttest.Folder(t)
	on := func(date string) casebook.Meta { return casebook.Meta{"patient": "p", "date": date} }
	store := study(t, location, nil, &casebook.Document{ID: "a", Lang: "en", Text: "Fever.", Meta: on("2024-03-02")},
		&casebook.Document{ID: "b", Lang: "en", Text: "No fever.", Meta: on("2025-01-01")})
	await := func(number int64) {
		for must(store.Job(t.Context(), number))(t).State == project.Running {
			time.Sleep(20 * time.Millisecond)
		}
	}
	c := serve(t, location, "--llm", model.URL, "--llm-model", "<b>ours", "--llm-cache", "off").signIn("lead", password)
	equal(t, c.upload("/forms", "form.json", feverForm).status, http.StatusOK)
	contains(t, c.get("/forms/1").body, `name="engine"`, "&lt;b&gt;ours")
	workers := c.get("/api/v1/workers").body + c.get("/jobs").body
	contains(t, workers, "&lt;b&gt;ours")
	equal(t, strings.Contains(workers, model.URL), false)

	// An address is only ever the name of a model that nobody has.
	other := llmtest.Start(t, func(llmtest.Call) llmtest.Reply { return llmtest.Reply{} })
	contains(t, c.send("POST", "/api/v1/jobs", fmt.Sprintf(`{"kind": "fill", "settings": {"form": 1, "engine": "llm", "llm": %q}}`, other.URL)).body, "name one of the language models")
	contains(t, c.upload("/jobs", "visits.csv", "a,b\n1,2\n", "=kind", "fill", "=form", "1", "=by", "visit").body, "visits.csv", "event, from and to")
	equal(t, c.upload("/jobs", "visits.csv", "event,from,to\nspring,2024-03-01,2024-03-31\n", "=kind", "fill", "=form", "1", "=by", "visit", "=engine", "llm").status, http.StatusOK)
	await(1)
	equal(t, fmt.Sprint(len(model.Calls()), len(other.Calls())), "1 0")
	contains(t, c.get("/forms/1").body, "one for each visit", "<small>spring</small>")
	contains(t, c.get("/jobs").body, "not used: 1 note")

	equal(t, c.get("/export/documents?set=deidentified").status, http.StatusUnprocessableEntity)
	equal(t, c.post("/jobs", "kind", "deid", "all", "on").status, http.StatusOK)
	await(2)
	contains(t, c.get("/export/documents?set=deidentified").body, `"id":"note-`, "No fever.")
}

func TestAServerWithoutWorkersSaysThatJobsWait(t *testing.T) {
	t.Parallel()
	location := projecttest.Folder(t)
	study(t, location, nil, &casebook.Document{ID: "a", Lang: "en", Text: "Fever."})
	c := serve(t, location, "--workers", "0").signIn("lead", password)
	equal(t, c.post("/jobs", "kind", "preannotate", "all", "on").status, http.StatusOK)
	contains(t, c.get("/jobs").body, "No worker is alive", `data-state="running"`)
}
