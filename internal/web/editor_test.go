package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

const (
	shift   = chromedp.ModifierShift
	control = chromedp.ModifierCtrl
	// Decomposed, as some Czech systems store them.
	kasel   = "kas\u030cel"
	horecka = "horec\u030cka\u0301"
)

// editing opens a note as its annotator, whose calls of the API are also returned.
func editing(t *testing.T, doc *casebook.Document) (*server, tab, client) {
	location := projecttest.Folder(t)
	study(t, location, []string{"ana"}, doc)
	s := serve(t, location)
	b := browse(t, s).signIn("ana")
	b.submit("Start the next note")
	return s, b, s.signIn("ana", password)
}

func TestEditingKeepsOffsetsWithEmojiCRLFAndDecomposedAccents(t *testing.T) {
	_, b, api := editing(t, &casebook.Document{ID: "n", Lang: "cs", Text: "\r\n👩‍⚕️😷 " + kasel + " a " + horecka + "\r\n\r\nCRP 15mg, bolest levé i pravé nohy 😷\r\nKašel trvá"})
	want := func(spans string) {
		t.Helper()
		b.saved()
		equal(t, spansOf(t, api, 1), spans)
	}
	b.drag(horecka)
	b.keys("s")
	want(horecka + "/SignSymptom")
	b.keys(kb.Delete + kb.ArrowLeft + kb.ArrowLeft + "s*")
	want("Kašel/SignSymptom " + kasel + "/SignSymptom")
	b.keys("zz", control)
	want("")
	b.keys("Z", control, shift)
	want(kasel + "/SignSymptom")

	b.keys(kb.ArrowRight+kb.ArrowRight, shift)
	b.keys(kb.ArrowLeft, shift, control)
	want("😷 " + kasel + " a " + horecka + "/SignSymptom")
	b.keys(kb.ArrowLeft, shift, chromedp.ModifierAlt)
	want("😷 " + kasel + " a horec\u030ck/SignSymptom")
	b.drag(horecka + "CRP")
	b.keys("=")
	want(horecka + "\r\n\r\nCRP/SignSymptom")
	b.keys(kb.Delete)

	b.drag("bolest levé")
	b.keys("s")
	b.drag("nohy")
	b.keys("+")
	b.drag("levé")
	b.keys("w")
	b.drag("CRP")
	b.keys("lB;C-reaktivní protein" + kb.Enter + kb.ArrowRight + "v>," + kb.Enter)
	want("15/Lab_value CRP/Abbreviation CRP/Lab_name bolest levé…nohy/SignSymptom levé/AnatomicalSite_laterality")

	b.drag("Kašel")
	b.keys("s/")
	b.until(`document.querySelector(".concept")`)
	b.keys(kb.Enter + ";\t" + kb.ArrowDown + "\t" + kb.ArrowDown + kb.ArrowDown + kb.Escape)
	b.saved()
	stored := api.get("/api/v1/annotations/1").body
	contains(t, stored, `"note":"C-reaktivní protein"`, `"label":"pertains_to"`, `"attrs":{"polarity":"negative"},"concept":"`, `"confidence":0.7`)
	tags := `[...document.querySelectorAll(".tag")].map((e) => e.dataset.tag).sort().join()`
	before := evaluate[string](b, tags)
	b.open("/queue/next")
	equal(t, evaluate[string](b, tags), before)
}

func (b tab) offline(offline bool) {
	b.t.Helper()
	conditions := []*network.Conditions{}
	if offline {
		conditions = append(conditions, &network.Conditions{Offline: true, DownloadThroughput: -1, UploadThroughput: -1})
	}
	must(chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: conditions}))(b.t)
}

func (b tab) front() { must(chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}))(b.t) }

func TestEditsSurviveOutagesAndOtherTabs(t *testing.T) {
	s, b, api := editing(t, &casebook.Document{ID: "n", Text: "cough fever rash pain"})
	b.offline(true)
	b.keys(kb.ArrowRight + "s")
	b.see("1 unsaved edit")
	b.keys("d" + kb.ArrowRight + "s")
	b.see("2 unsaved edits")
	equal(t, spansOf(t, api, 1), "")
	b.offline(false)
	b.saved()
	equal(t, spansOf(t, api, 1), "cough/DiseaseDisorder fever/SignSymptom")

	// The server dies, and the page is left before it is back.
	s.kill()
	b.keys(kb.ArrowRight + "s")
	b.see("1 unsaved edit")
	b.do(chromedp.Navigate("about:blank"))
	s.restart()
	b.open("/queue")
	b.submit("Open them to save them")
	b.saved()
	equal(t, spansOf(t, api, 1), "cough/DiseaseDisorder fever/SignSymptom rash/SignSymptom")

	other := b.another()
	other.open("/annotate/1")
	for _, c := range []struct{ here, there, answer, want string }{{"m", "p", "Use the other version", "Procedure"}, {"t", "l", "Keep mine", "DateTime"}} {
		b.offline(true)
		other.front()
		other.keys(kb.Escape)
		other.clickAt(other.drawn("cough"))
		other.keys(c.there)
		other.saved()
		b.front()
		b.clickAt(b.drawn("cough"))
		b.keys(c.here)
		b.offline(false)
		b.see("This was also changed elsewhere")
		b.click(c.answer)
		b.saved()
		equal(t, spansOf(t, api, 1), "cough/"+c.want+" fever/SignSymptom rash/SignSymptom")
		equal(t, evaluate[string](b, `document.querySelector(".tag").title`), c.want)
	}
	// Different marks merge, and each tab learns of the other's.
	other.front()
	other.drag("pain")
	other.keys("s")
	other.saved()
	equal(t, evaluate[string](other, `[...document.querySelectorAll(".tag")].map((e) => e.title).join()`), "DateTime,SignSymptom,SignSymptom,SignSymptom")

	// Somebody else signs in. The edit waits until its author is back.
	b.front()
	b.signIn("lead")
	other.front()
	other.keys("n")
	other.see("You are signed out")
	b.front()
	b.signIn("ana")
	other.front()
	other.saved()
	contains(t, spansOf(t, api, 1), "pain/Negation")
}

func TestMarkupStaysText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's name cannot hold markup here")
	}
	const markup = `<img src=x onerror=alert(1)><b>{{.}}`
	const inText = `</script></textarea>"'>` + markup
	location := projecttest.Folder(t)
	study(t, location, nil)
	s := serve(t, location)
	b, api := browse(t, s).signIn("lead"), s.signIn("lead", password)
	file := filepath.Join(t.TempDir(), markup+".txt")
	check(t, os.WriteFile(file, []byte("The patient has a fever and was seen in the clinic. "+inText), 0o600))
	b.open("/notes")
	b.do(chromedp.SetUploadFiles("[name=files]", []string{file}))
	b.clickAt(`document.querySelector("[name=deidentified]")`)
	b.fill("lang", "en")
	b.submit("Upload")
	b.open("/schema")
	b.fill("title", inText, "manual", inText, "label", inText, "key", "x")
	b.submit("Save")
	decode[any](t, api.post("/sample/all"))
	decode[any](t, api.post("/assign", "annotator", "lead", "each", "1"))
	decode[any](t, api.send("POST", "/api/v1/forms", fmt.Sprintf(`{"id": %[1]s, "title": %[1]s, "lang": "en", "items": [{"id": "a", "label": %[1]s, "type": "yesno", "synonyms": ["fever"]}]}`, quoted(inText))))
	api.runJob(`{"kind": "fill", "settings": {"form": 1}}`)
	b.open("/queue/next")
	b.drag("<b>")
	b.keys("x")
	b.saved()
	equal(t, decode[project.Work](t, api.get("/api/v1/annotations/1")).Entries[0].Value.Span.Label, inText)
	for _, path := range []string{"/annotate/1", "/notes", "/notes/1", "/queue", "/manual", "/schema", "/forms", "/forms/1", "/forms/1/items", "/records/1", "/records/1/audit", "/history"} {
		b.open(path)
		b.see(markup)
		equal(t, fmt.Sprint(path, " ", evaluate[int](b, `document.querySelectorAll("b, img[src=x]").length`)), path+" 0")
	}
}
