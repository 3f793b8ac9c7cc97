package web_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"casebook"
	"casebook/format"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/internal/web"
)

const feverForm = `{"id": "f", "lang": "en", "items": [{"id": "fever", "label": "fever", "type": "yesno"}]}`

func (c client) runJob(request string) web.Job {
	c.t.Helper()
	return c.follow(decode[web.Job](c.t, c.send("POST", "/api/v1/jobs", request)), func(web.Job) bool { return false })
}

// follow returns when a job has ended or come far enough.
func (c client) follow(job web.Job, enough func(web.Job) bool) web.Job {
	c.t.Helper()
	for job.State == project.Running && !enough(job) {
		time.Sleep(20 * time.Millisecond)
		job = decode[web.Job](c.t, c.get(fmt.Sprint("/api/v1/jobs/", job.Number)))
	}
	equal(c.t, job.Failure, "")
	return job
}

func TestTheAPIFromDocumentsToAnswers(t *testing.T) {
	t.Parallel()
	location := projecttest.Folder(t)
	study(t, location, nil)
	c := serve(t, location).signIn("lead", password)
	const notes = `"documents": [{"id": "a", "lang": "en", "text": "😷 No fever.", "meta": {"patient": "p1"}}, {"id": "b", "lang": "xx", "text": "Secret words"}]`

	filled := decode[[]casebook.Filled](t, c.send("POST", "/api/v1/fill", `{"form": `+feverForm+`, `+notes+`}`))
	equal(t, fmt.Sprint(filled[0].Answers[0].Values, filled[0].Answers[0].Evidence), "[no] [{a 2 10 No fever}]")
	contains(t, filled[1].Error, "xx")
	suggested := decode[web.Documents](t, c.send("POST", "/api/v1/preannotate", `{"documents": [{"id": "a", "lang": "en", "text": "😷 fever"}]}`)).Documents[0].Spans[0]
	equal(t, fmt.Sprintf("%s %d %d", suggested.Label, suggested.Start, suggested.End), "SignSymptom 2 7")
	contains(t, c.get("/api/v1/concepts?lang=cs&q=horecka").body, "fever")

	equal(t, decode[web.Upload](t, c.send("POST", "/api/v1/documents", `{`+notes+`}`)).Added, 2)
	equal(t, decode[[]project.Found](t, c.get("/api/v1/documents?q=FEVER"))[0].ID, "a")
	equal(t, decode[web.DefinedForm](t, c.send("POST", "/api/v1/forms", feverForm)).Version, 1)
	equal(t, len(c.runJob(`{"kind": "fill", "settings": {"form": 1}}`).Problems), 1)
	contains(t, c.get("/export/answers/1").body, "no answer has been reviewed")
	equal(t, c.send("PATCH", "/api/v1/records/1", `{"changes": [{"id": "fever", "version": 0, "value": {"action": "accept"}}]}`).status, http.StatusConflict)
	equal(t, c.send("PATCH", "/api/v1/records/1", `{"changes": [{"id": "fever", "version": 1, "value": {"action": "accept", "why": "=1+1"}}]}`).status, http.StatusOK)
	contains(t, c.get("/export/answers/1").body, `"start":2,"end":10`, `"status":"accepted"`)
	contains(t, c.get("/export/audit/1").body, "a,p1,fever,fever,value,no,,accepted,lead,", ",'=1+1,builtin,1,a,2,10,No fever")
	for _, name := range format.AnswersOut.Names() {
		got := c.get("/export/answers/1?format=" + name)
		equal(t, fmt.Sprint(name, " ", got.status, " ", got.body != ""), name+" 200 true")
	}

	for _, wrong := range []string{`{"documents": [{"id": 5, "text": "Secret words"}]}`, `{"documents": [{"id": "x", "text": "Secret words", "spans": [{"label": "A", "start": 0, "end": 99}]}]}`, `{"documents": "Secret words`} {
		if got := c.send("POST", "/api/v1/documents", wrong); got.status/100 != 4 || strings.Contains(got.body, "Secret") {
			t.Errorf("%s gave %d %s", wrong, got.status, got.body)
		}
	}
	contains(t, c.get("/api/v1/openapi.json").body, `"openapi":"3.1`, `"/api/v1/annotations/{number}"`)
}

func TestUploadsSayWhatWentWrong(t *testing.T) {
	t.Parallel()
	location := projecttest.Folder(t)
	study(t, location, nil)
	c := serve(t, location).signIn("lead", password)
	contains(t, c.upload("/notes", "a.txt", "No fever.", "a.ann", "T1\tSymptom 3 8\tfever\n", "b.txt", "ka\x9ael").body, "Added 1 note. 1 came with annotations.", `"b.txt`, "the field Encoding")
	contains(t, c.get("/export/documents").body, `"label":"Symptom","start":3,"end":8`)
	contains(t, c.get("/export/documents?format=brat").header.Get("Content-Disposition"), "gold.zip")
	contains(t, c.get("/export/documents?format=csv").body, "cannot hold annotations")
	contains(t, c.upload("/notes", "a.txt", "Another text.").body, "never changes")
	contains(t, c.upload("/notes", "..", "x").body, "cannot be named")
	contains(t, c.upload("/forms", "form.json", `{"items": [{"id": "a", "label": "a", "type": "maybe"}]}`).body, `"form.json`, "maybe")
	equal(t, c.upload("/forms", "form.json", feverForm).status, http.StatusOK)
	contains(t, c.upload("/forms", "other.json", feverForm).body, "already is a form")
	equal(t, c.upload("/forms", "=replaces", "1", "dated.json", strings.Replace(feverForm, `"f"`, `"g"`, 1)).status, http.StatusOK)
	equal(t, len(decode[[]project.StoredForm](t, c.get("/api/v1/forms"))), 1)
	equal(t, c.upload("/vocabularies", "terms.csv", "id,term,kind,lang\nX:1,zorblat,disease,en\n").status, http.StatusOK)
	contains(t, c.get("/api/v1/concepts?q=zorb").body, "X:1")
}

func TestAnUploadedLanguageFillsTheRecordsOfAnEvent(t *testing.T) {
	t.Parallel()
	location := projecttest.Folder(t)
	study(t, location, nil)
	c := serve(t, location).signIn("lead", password)
	contains(t, c.upload("/packs", "=code", "../x", "grammar.txt", "").body, "two or three small letters")
	pack := []string{"=code", "xx"}
	for _, name := range []string{"grammar.txt", "qualifiers.txt", "values.txt", "labels.txt"} {
		pack = append(pack, name, string(must(os.ReadFile("../../lang/packs/en/"+name))(t)))
	}
	decode[any](t, c.upload("/packs", pack...))
	decode[any](t, c.upload("/notes", "=lang", "xx", "a.txt", "No zorblat."))
	decode[any](t, c.send("POST", "/api/v1/forms", `{"id": "f", "lang": "xx", "items": [
		{"id": "z", "label": "zorblat", "type": "yesno"}, {"id": "sum", "label": "sum", "type": "number", "skip": "calculated"}]}`))
	equal(t, fmt.Sprint(c.runJob(`{"kind": "fill", "settings": {"form": 1, "event": "baseline"}}`).Problems), "[]")
	review := decode[project.Review](t, c.get("/api/v1/records/1"))
	equal(t, fmt.Sprintf("%s %d %v", review.Event, len(review.Definition.Items), review.Cells["z"].Machine.Values), "baseline 1 [no]")
}
