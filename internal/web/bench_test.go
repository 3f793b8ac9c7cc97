package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"casebook"
	"casebook/internal/project"
	"casebook/internal/project/projecttest"
)

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1)+0.5)]
}

// reportCPU adds the processor time that the server spent on each call, which other programs disturb less. It needs Linux.
func (s *server) reportCPU(b *testing.B) func(calls int) {
	spent := func() (ms float64) {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
		if fields := strings.Fields(string(stat)); len(fields) > 14 {
			ms = 10 * (must(strconv.ParseFloat(fields[13], 64))(b) + must(strconv.ParseFloat(fields[14], 64))(b))
		}
		return ms
	}
	before := spent()
	return func(calls int) { b.ReportMetric((spent()-before)/float64(calls), "server-cpu-ms") }
}

// invented makes a note of words whose frequencies follow Zipf's law, with a sentence every 12 words.
func invented(zipf *rand.Zipf, words int, afterSentence string) (text string, places [][2]int) {
	var note strings.Builder
	for i := range words {
		start := note.Len()
		for rank := zipf.Uint64() + 100; rank > 0; rank /= 25 {
			note.WriteString([]string{"b", "č", "l", "m", "r"}[rank%5] + []string{"a", "e", "í", "o", "u"}[rank/5%5])
		}
		if places = append(places, [2]int{start, note.Len()}); i%12 == 11 {
			note.WriteString("." + afterSentence)
		} else {
			note.WriteString(" ")
		}
	}
	return note.String(), places
}

func newZipf() *rand.Zipf { return rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 500_000) }

// longNote has 5,000 words and 3,000 suggestions, of which a third overlap another.
func longNote(afterSentence string) *casebook.Document {
	text, places := invented(newZipf(), 5000, afterSentence)
	doc := &casebook.Document{ID: "long", Text: text}
	for i := range 3000 {
		first := i * 4998 / 3000
		doc.Spans = append(doc.Spans, casebook.Span{Label: []string{"SignSymptom", "Lab_name", "Abbreviation"}[i%3], Start: places[first][0], End: places[first+i%3/2*2][1],
			Confidence: 0.9, Provenance: casebook.Provenance{By: "rules", Status: casebook.Suggested}})
	}
	return doc
}

// cpu is the processor time in milliseconds that the page's main thread has used since it was loaded.
func (b tab) cpu() float64 {
	metrics := must(chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{}))(b.t).Metrics
	return 1000 * metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })].Value
}

// BenchmarkEditor times, inside the page, from the start of loading and from each key to the frame after it is drawn.
func BenchmarkEditor(b *testing.B) {
	for _, shape := range [][2]string{{"lines", "\n"}, {"one line", " "}} {
		b.Run(shape[0], func(b *testing.B) {
			location := projecttest.Folder(b)
			study(b, location, []string{"ana"}, longNote(shape[1]))
			tab := browse(b, serve(b, location))
			tab.onEveryPage(`const drawn = (then) => requestAnimationFrame(() => setTimeout(then));
				window.edits = [];
				addEventListener("keydown", (event) => drawn(() => edits.push(performance.now() - event.timeStamp)));
				new MutationObserver(() => document.querySelector(".work[data-ready]") && drawn(() => window.opened ??= performance.now()))
					.observe(document, {subtree: true, attributeFilter: ["data-ready"]});`)
			tab.signIn("ana")
			must(chromedp.Call(tab.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))(b)
			var opening, editing, openingCPU, editingCPU []float64
			for b.Loop() {
				tab.open("/annotate/1")
				tab.until("window.opened")
				openingCPU = append(openingCPU, tab.cpu())
				tab.until(`document.querySelector("#note > :nth-last-child(3) .tag")`)
				opening = append(opening, evaluate[float64](tab, "opened"))
				for i, key := range []string{" ", kb.Enter, kb.Enter, "d", kb.ArrowRight, "p", kb.Delete, " ", kb.Delete, kb.Enter} {
					before := tab.cpu()
					tab.keys(key)
					time.Sleep(300 * time.Millisecond) // a person's pace, with no polling while the page draws
					tab.until(fmt.Sprint("edits.length > ", i))
					editingCPU = append(editingCPU, tab.cpu()-before)
				}
				editing = append(editing, evaluate[[]float64](tab, "edits")...)
				tab.saved()
			}
			b.ReportMetric(quantile(opening, 0.5), "open-median-ms")
			b.ReportMetric(quantile(openingCPU, 0.5), "open-page-cpu-ms")
			b.ReportMetric(quantile(editingCPU, 0.5), "edit-page-cpu-ms")
			b.ReportMetric(quantile(opening, 1), "open-worst-ms")
			b.ReportMetric(quantile(editing, 0.5), "edit-median-ms")
			b.ReportMetric(quantile(editing, 0.95), "edit-p95-ms")
		})
	}
}

// BenchmarkSaving has 100 annotators save once a second, each at a moment of their own. An iteration is a second.
func BenchmarkSaving(b *testing.B) {
	location := projecttest.Folder(b)
	text, _ := invented(newZipf(), 300, "\n")
	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprint("a", i))
	}
	store, s := study(b, location, names, &casebook.Document{ID: "n", Text: text}), serve(b, location)
	clients, paths := make([]client, len(names)), make([]string, len(names))
	for i, name := range names {
		clients[i] = s.anonymous().with("Authorization", "Bearer "+must(store.NewToken(b.Context(), name, name, ""))(b))
		paths[i] = fmt.Sprint("/api/v1/annotations/", decode[[]project.Layer](b, clients[i].get("/api/v1/annotations"))[0].Number)
		decode[any](b, clients[i].get(paths[i]))
	}
	var waits []float64
	var mutex sync.Mutex
	var saving sync.WaitGroup
	random, report := rand.New(rand.NewPCG(1, 1)), s.reportCPU(b)
	for second := 0; b.Loop(); second++ {
		for i, c := range clients {
			due := time.Now().Add(time.Duration(random.Int64N(int64(time.Second))))
			saving.Go(func() {
				time.Sleep(time.Until(due))
				answer := c.send("PATCH", paths[i], fmt.Sprintf(`{"since": %[1]d, "changes": [{"id": "m%[1]d", "version": 0, "value": {"span": {"label": "Procedure", "start": 0, "end": 5}}}]}`, second))
				equal(b, answer.status, http.StatusOK)
				mutex.Lock()
				defer mutex.Unlock()
				waits = append(waits, milliseconds(time.Since(due)))
			})
		}
		time.Sleep(time.Second)
	}
	saving.Wait()
	report(len(waits))
	b.ReportMetric(quantile(waits, 0.5), "median-ms")
	b.ReportMetric(quantile(waits, 0.99), "p99-ms")
}

// BenchmarkLargeProject times pages over HTTP with 150,000 notes of 280 words, each with a filled form.
func BenchmarkLargeProject(b *testing.B) {
	const notes = 150_000
	ctx, location, zipf := b.Context(), projecttest.Folder(b), newZipf()
	store := study(b, location, nil)
	must(store.Import(ctx, "test", func(yield func(*casebook.Document, error) bool) {
		for i := range notes {
			text, _ := invented(zipf, 280, "\n")
			if !yield(&casebook.Document{ID: fmt.Sprint("n", i), Lang: "cs", Text: text, Meta: casebook.Meta{"patient": fmt.Sprint("p", i%4200)}}, nil) {
				return
			}
		}
	}, project.ImportOptions{Failed: func(err error) { b.Error(err) }}))(b)
	definition, answers := &casebook.Form{ID: "f"}, []casebook.Answer{}
	for i := range 30 {
		definition.Items = append(definition.Items, casebook.Item{ID: fmt.Sprint("i", i), Label: "item", Type: casebook.YesNo})
		answers = append(answers, casebook.Answer{Item: fmt.Sprint("i", i), Values: []string{"yes"}, Evidence: []casebook.Evidence{{Doc: "n", End: 4, Text: "bara"}}})
	}
	form := must(store.Form(ctx, must(store.SaveForm(ctx, "test", definition))(b), 0))(b)
	check(b, store.Update(ctx, "test", func(tx *project.Tx) (err error) {
		for i := 0; i < notes && err == nil; i++ {
			answers[0].Confidence = float64(i*7919%1000) / 1000
			err = tx.SaveResult(project.ResultOf(form, &casebook.Sheet{Filled: casebook.Filled{ID: fmt.Sprint("n", i), Answers: answers[:5]}}, []int64{int64(i + 1)}))
		}
		return err
	}))
	s := serve(b, location)
	c := s.signIn("lead", password)
	for _, page := range [][2]string{{"overview", "/"}, {"list", "/notes"}, {"list end", "/notes?after=149900"}, {"patient", "/notes?q=p4199"},
		{"commonest word", "/notes?q=bara"}, {"rare word", "/notes?q=rurubu"}, {"three common words", "/notes?q=bara+cara+lara"}, {"absent word", "/notes?q=zzzz"}, {"chosen only", "/notes?q=bara&chosen=on"},
		{"cohort", "/forms/1"}, {"cohort end", "/forms/1?skip=149900"}, {"least certain", "/forms/1?waiting=on"}, {"history", "/history"}} {
		b.Run(page[0], func(b *testing.B) {
			var waits []float64
			report := s.reportCPU(b)
			for b.Loop() {
				began := time.Now()
				equal(b, c.get(page[1]).status, http.StatusOK)
				waits = append(waits, milliseconds(time.Since(began)))
			}
			report(len(waits))
			b.ReportMetric(quantile(waits, 0.5), "median-ms")
			b.ReportMetric(quantile(waits, 1), "worst-ms")
		})
	}
}
