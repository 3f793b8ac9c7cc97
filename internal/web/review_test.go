package web_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"casebook"
	"casebook/internal/project/projecttest"
)

func TestReviewFollowsBranchingLogic(t *testing.T) {
	location := projecttest.Folder(t)
	study(t, location, nil, &casebook.Document{ID: "n", Lang: "en", Text: "She has a fever and a cough."})
	s := serve(t, location)
	api := s.signIn("lead", password)
	decode[any](t, api.send("POST", "/api/v1/forms", `{"id": "f", "lang": "en", "items": [{"id": "fever", "label": "fever", "type": "yesno"},
		{"id": "cough", "label": "cough", "type": "yesno", "when": {"item": "fever", "op": "=", "value": "yes"}},
		{"id": "rash", "label": "rash", "type": "yesno", "when": {"item": "fever", "op": "=", "value": "no"}}]}`))
	api.runJob(`{"kind": "fill", "settings": {"form": 1}}`)
	b := browse(t, s).signIn("lead")
	b.open("/records/1")
	shows := func(items string) {
		t.Helper()
		b.until(`[...document.querySelectorAll(".item .head")].map((head) => [...head.children].map((e) => e.textContent).join(" ")).join("; ") === ` + quoted(items))
	}
	shows("fever yes stated; cough yes stated; rash – not asked")
	b.keys("n")
	shows("rash – ! now asked; fever no ✓ corrected; cough – not asked")
	b.keys(kb.ArrowUp + "n")
	b.see("All answers are reviewed")
	b.saved()
	contains(t, api.get("/export/answers/1?format=jsonl").body, `"item":"rash"`, "the form does not ask it")
}
