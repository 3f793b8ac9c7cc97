package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"casebook/format"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
	"casebook/ner"
)

func (b tab) upload(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	check(b.t, os.WriteFile(path, []byte(content), 0o600))
	b.do(chromedp.SetUploadFiles("[type=file]", []string{path}))
}

// runJob starts a job with a button, and waits for the page to say that it is done.
func (b tab) runJob(button string) {
	b.t.Helper()
	b.submit(button)
	b.until(`!document.querySelector(".job.running")`)
	equal(b.t, evaluate[string](b, `document.querySelector(".job.failed")?.textContent ?? ""`), "")
}

// download fetches what a link or a form's button would save.
func (b tab) download(selector string) string {
	b.t.Helper()
	return evaluate[string](b, `((e) => fetch(e.href ?? e.action + "?" + new URLSearchParams(new FormData(e))))(document.querySelector(`+quoted(selector)+`)).then((r) => r.text())`)
}

func (b tab) choosePassword(link, name string) {
	b.t.Helper()
	b.open(strings.TrimPrefix(link, b.origin))
	b.fill("name", name, "password", password, "again", password)
	b.submit("Continue")
}

// decideAll presses a key on each suggestion, and finishes the note.
func (b tab) decideAll(key string) {
	b.t.Helper()
	for b.keys(kb.Escape + " "); !evaluate[bool](b, `document.querySelector("#next").textContent.startsWith("0 ")`); {
		b.keys(key)
	}
	b.leaving(func() { b.keys(kb.Enter, control) })
}

func TestFromUploadToAModelAndAGoldExport(t *testing.T) {
	s := serve(t, projecttest.Folder(t))
	b := browse(t, s)
	b.choosePassword(s.said(`account: (\S+)`), "lead")
	links := map[string]string{}
	b.open("/people")
	for _, name := range []string{"ana", "ben", "cyril"} {
		b.fill("name", name)
		b.submit("Add")
		links[name] = evaluate[string](b, `document.querySelector("#secret").value`)
	}
	b.open("/notes")
	b.upload("notes.csv", "id;patient;text\r\n"+
		"one;p1;Mr. John Carter has a cough and looks peaky. He came with bluebell. Diagnosis: pneumonia.\r\n"+
		"two;p2;\"😷 She looks peaky and has a fever.\r\nThe ward phoned bluebell. Diagnosis: influenza.\"\r\n")
	b.fill("lang", "en")
	b.submit("Upload")
	b.see("Added 2 notes")
	b.open("/sample")
	b.runJob("Draw a sample")
	b.submit("Next: de-identify")
	b.runJob("Find identifiers")
	for b.submit("Check the next note"); b.inEditor(); b.submit("Release") {
		b.drag("bluebell") // a name that only a person can know for one
		b.keys("n")
	}
	b.open("/suggestions")
	b.runJob("Pre-annotate")
	b.submit("Next: assign")
	b.fill("each", "3")
	b.submit("Assign")
	b.see("Assigned 2 notes")

	for name, link := range links {
		b.choosePassword(link, name)
		for b.submit("Start the next note"); b.inEditor(); b.decideAll(kb.Enter) {
			if shown := evaluate[string](b, `document.body.textContent`); strings.Contains(shown, "Carter") || strings.Contains(shown, "bluebell") {
				t.Fatalf("%s sees an identifier", name)
			}
			b.drag("peaky")
			b.keys(map[string]string{"ana": "s", "ben": "s", "cyril": "d"}[name])
			b.see("“peaky” as")
		}
		b.see("All done")
	}

	b.signIn("lead").open("/agreement")
	b.see("Measured on 2 notes")
	b.open("/adjudicate")
	for b.submit("Adjudicate the next note"); b.inEditor(); b.decideAll(kb.Enter) {
		b.see("2 disagreements left")
		equal(t, evaluate[int](b, `document.querySelectorAll(".opinion").length`), 3)
		for range 2 {
			if b.keys(" "); evaluate[bool](b, `document.querySelector("#inspector").textContent.includes("Marked by cyril")`) {
				break
			}
		}
		b.keys(kb.Delete)
	}
	b.open("/models")
	b.runJob("Train a tagger")
	model := must(ner.Unmarshal([]byte(s.signIn("lead", password).get("/export/models/1").body)))(t)
	equal(t, model.Info.Documents, 2)
	b.open("/build")
	b.runJob("Build forms")
	b.see("2 notes in")

	b.open("/export")
	var gold []string
	for line := range strings.Lines(b.download("form[action$=documents]")) {
		doc := must(format.UnmarshalDocument([]byte(line)))(t)
		contains(t, doc.Text, "[NAME]")
		for _, span := range doc.Spans {
			gold = append(gold, doc.Text[span.Start:span.End]+"/"+span.Label)
		}
	}
	equal(t, strings.Join(gold, " "), "cough/SignSymptom peaky/SignSymptom pneumonia/DiseaseDisorder peaky/SignSymptom fever/SignSymptom influenza/DiseaseDisorder")
}

const dictionary = `"Variable / Field Name","Form Name","Section Header","Field Type","Field Label","Choices, Calculations, OR Slider Labels","Field Note","Text Validation Type OR Show Slider Number","Text Validation Min","Text Validation Max",Identifier?,"Branching Logic (Show field only if...)","Required Field?","Custom Alignment","Question Number (surveys only)","Matrix Group Name","Matrix Ranking?","Field Annotation"
record_id,visit,,text,Record ID,,,,,,,,,,,,,
fever,visit,,yesno,Fever,,,,,,,,,,,,,
cough,visit,,yesno,Cough,,,,,,,,,,,,,
weight,visit,,text,Weight (kg),,,number,,,,,,,,,,
`

func TestFromAREDCapDictionaryToAnImportFile(t *testing.T) {
	location := projecttest.Folder(t)
	store := study(t, location, nil)
	check(t, store.AddUser(t.Context(), "test", project.User{Name: "rita", Role: project.Reviewer}, password))
	s := serve(t, location)
	lead := s.signIn("lead", password)
	decode[any](t, lead.send("POST", "/api/v1/documents", fmt.Sprintf(`{"documents": [
		{"id": "a", "lang": "en", "text": %s, "meta": {"patient": "101"}}, {"id": "b", "lang": "en", "text": "Has a cough.", "meta": {"patient": "102"}}]}`,
		quoted("😷 The scales said seventy.\r\n"+strings.Repeat("Seen.\r\n", 80)+"Has a fever."))))

	b := browse(t, s).signIn("rita")
	b.upload("Study_DataDictionary.csv", dictionary)
	b.submit("Add")
	b.fill("by", "patient")
	b.leaving(func() { b.clickAt(`document.querySelector("[action='/jobs'] button")`) })
	b.until(`!document.querySelector(".job.running")`)
	b.see("2 records")
	b.submit("101")
	b.until(`((r) => r.top > 0 && r.bottom < innerHeight)(document.querySelector(".mark.active").getBoundingClientRect())`)
	b.keys(kb.Enter)
	b.see("All answers are reviewed")
	b.keys(kb.ArrowDown + "c7,0" + kb.Enter)
	b.until(`!document.querySelector("#value").validity.valid`)
	b.keys(kb.Backspace + kb.Backspace + "0" + kb.Enter)
	b.see("✓ corrected")
	b.keys("t" + strings.Repeat(kb.ArrowRight, 4) + "e")
	b.saved()
	b.submit("Next record")
	b.see("1 answer to review")

	b.open("/forms/1")
	b.click("Export answers")
	b.fill("format", "redcap")
	rows := strings.Fields(strings.TrimPrefix(b.download("#export form"), "\uFEFF"))
	if len(rows) != 2 || !strings.HasPrefix(rows[0], "record_id,fever,cough,weight") || !strings.HasPrefix(rows[1], "101,1,,70") {
		t.Errorf("the import file is %q", rows)
	}
	contains(t, b.download("a[href*=audit]"), "corrected,rita,", "Missed by the engine,,1,a,18,25,seventy")

	decode[any](t, lead.post("/checks", "form", "1", "patients", "2", "abstractor", "rita"))
	b.open("/forms/1")
	b.see("finish your blind abstraction")
	b.open("/checks")
	for b.submit("Abstract"); b.path() != "/checks"; b.submit("Complete") {
		equal(t, evaluate[int](b, `document.querySelectorAll(".mark").length`), 0)
		b.keys("y")
		b.click("Complete")
		b.see("Empty items count")
	}
	contains(t, lead.get("/checks/1").body, `<th>Fever</th><td class="num">1</td><td class="num">0</td><td class="num">1</td><td class="num">0.50 <small>0.09 to 0.91`)
}
