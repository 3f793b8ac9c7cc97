package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"casebook/internal/shareddata"
)

// patience is long, since it only matters when a test fails.
const patience = 40 * time.Second

// tab is a page in a real Chromium.
type tab struct {
	t      testing.TB
	ctx    context.Context
	origin string
}

// browse starts a browser with a profile of its own.
func browse(t testing.TB, s *server) tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		shareddata.Missing(t, "chromium on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1360, 900),
		chromedp.StartTimeout(2*patience), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("allow-pre-commit-input", true)) // or input that comes before a page's first frame is dropped
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(cancel)
	return tab{t, ctx, s.origin}.another()
}

// another opens a tab in the same browser. Any script error or refused resource in it fails the test.
func (b tab) another() tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	b.t.Cleanup(cancel)
	b.ctx = ctx
	check(b.t, chromedp.Do(ctx))
	b.onEveryPage(`
		const fault = (text) => sessionStorage.setItem("fault", location.pathname + ": " + text);
		addEventListener("error", (e) => fault(e.error?.stack ?? e.message));
		addEventListener("unhandledrejection", (e) => fault(e.reason?.stack));
		addEventListener("securitypolicyviolation", (e) => fault(e.violatedDirective + " " + e.blockedURI));
		addEventListener("beforeunload", (e) => e.stopImmediatePropagation());
		window.confirm = () => true;`)
	return b
}

func (b tab) onEveryPage(script string) {
	must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + script + "}"}))(b.t)
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, actions...))
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)))(b.t)
}

func quoted(s string) string {
	written, _ := json.Marshal(s)
	return string(written)
}

// until waits, across page loads, for a condition in a page whose scripts have started.
func (b tab) until(condition string) {
	b.t.Helper()
	script := `sessionStorage.getItem("fault") ?? ("ready" in document.body.dataset && !document.querySelector(".work:not([data-ready])") && (` + condition + `) ? "yes" : "no")`
	for deadline := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
		if err == nil && got == "yes" {
			return
		} else if err == nil && got != "no" {
			b.t.Fatal(got)
		} else if time.Now().After(deadline) {
			b.t.Fatalf("never came true: %s (%v)\n%s", condition, err, evaluate[string](b, `location.href + "\n" + document.body.innerText`))
		}
	}
}

func (b tab) see(text string) {
	b.t.Helper()
	b.until(`document.body.textContent.includes(` + quoted(text) + `)`)
}

func (b tab) saved() {
	b.t.Helper()
	b.until(`document.querySelector("#saving").dataset.state === "saved"`)
}

func (b tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.origin + path))
	b.until("true")
}

// leaving does something that loads another page, and waits for that.
func (b tab) leaving(act func()) {
	b.t.Helper()
	evaluate[bool](b, `window.old = true`)
	act()
	b.until("!window.old")
}

// click clicks the middle of the button, link or summary whose text starts like this.
func (b tab) click(text string) {
	b.t.Helper()
	find := `[...(document.querySelector("dialog[open]") ?? document.querySelector(".work") ?? document.querySelector("main")).querySelectorAll("button, a, summary")]
		.find((e) => e.checkVisibility() && e.textContent.trim().startsWith(` + quoted(text) + `))`
	b.until(find)
	b.clickAt(`(() => { const e = ` + find + `; e.scrollIntoView({block: "center"}); return e; })()`)
}

func (b tab) clickAt(element string) {
	b.t.Helper()
	at := evaluate[[]float64](b, `((r) => [r.x + r.width / 2, r.y + r.height / 2])(`+element+`.getBoundingClientRect())`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b tab) submit(text string) {
	b.t.Helper()
	b.leaving(func() { b.click(text) })
}

// fill sets fields, given as pairs of name and value. Of several with one name, it takes the first that is visible and empty, or else the first.
func (b tab) fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		evaluate[string](b, fmt.Sprintf(`((all) => (all.find((e) => !e.value) ?? all[0]).value = %s)([...document.getElementsByName(%s)].filter((e) => e.type !== "hidden"))`, quoted(pairs[i+1]), quoted(pairs[i])))
	}
}

// keys types as a keyboard does, where a key that the page has handled types nothing. chromedp's own action would type it anyway.
func (b tab) keys(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		if len(events) == 3 && len(modifiers) == 0 {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			chromedp.KeyModifiers(modifiers...)(event)
			must(chromedp.Call(b.ctx, input.DispatchKeyEvent, *event))(b.t)
		}
	}
}

// rangeOf is a script for the first place where the note on the page has some text, whatever marks lie over it.
func rangeOf(text string) string {
	return `(() => {
		const note = document.querySelector("#note, #sources .note"), wanted = ` + quoted(text) + `, range = new Range();
		const walker = document.createTreeWalker(note, NodeFilter.SHOW_TEXT), from = note.textContent.indexOf(wanted), to = from + wanted.length;
		if (from < 0) throw new Error("the note lacks " + wanted);
		for (let at = 0; walker.nextNode(); at += walker.currentNode.length) {
			if (from >= at) range.setStart(walker.currentNode, Math.min(from - at, walker.currentNode.length));
			if (to > at) range.setEnd(walker.currentNode, Math.min(to - at, walker.currentNode.length));
		}
		return range;
	})()`
}

// drawn waits until a pointer would hit some text of the note, and returns a script for its range.
// A block of the note can be measured before the browser has drawn it, but it cannot be hit.
func (b tab) drawn(text string) string {
	b.t.Helper()
	b.until(`((r) => document.caretPositionFromPoint(r.left + r.width / 2, r.top + r.height / 2)?.offsetNode.nodeType === Node.TEXT_NODE)(
		[...` + rangeOf(text) + `.getClientRects()].find((r) => r.width))`)
	return rangeOf(text)
}

// drag selects text with the mouse. Like a person, it looks at what it got, and tries again if the page moved under it.
func (b tab) drag(text string) {
	b.t.Helper()
	var got string
	for range 5 {
		at := evaluate[[]float64](b, `(getSelection().removeAllRanges(), ((all, a = all[0], z = all.at(-1)) => [a.left + 1, a.top + a.height / 2, z.right - 1, z.top + z.height / 2])([...`+b.drawn(text)+`.getClientRects()].filter((r) => r.width)))`)
		b.do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent("mouseMoved", at[2], at[3], chromedp.ButtonLeft),
			chromedp.MouseEvent("mouseReleased", at[2], at[3], chromedp.ButtonLeft, chromedp.ClickCount(1)))
		if got = evaluate[string](b, `getSelection().rangeCount ? String(getSelection().getRangeAt(0)) : ""`); got == text {
			return
		}
		b.t.Logf("dragging over %q selected %q", text, got)
	}
	b.t.Fatalf("the mouse cannot select %q", text)
}

func (b tab) signIn(name string) tab {
	b.t.Helper()
	b.open("/signin")
	b.fill("name", name, "password", password)
	b.submit("Sign in")
	return b
}

func (b tab) path() string { return evaluate[string](b, "location.pathname") }

func (b tab) inEditor() bool { return strings.HasPrefix(b.path(), "/annotate/") }
