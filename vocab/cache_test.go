package vocab_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"casebook"
	"casebook/bench/inputs/vocabulary"
	"casebook/extract"
	"casebook/lang"
	"casebook/preannotate"
	"casebook/vocab"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write gives a file new content and keeps its time, so that only the content can tell.
func write(t testing.TB, path, content string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
	check(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
	return path
}

// writeFormat writes an invented vocabulary, and returns the file to name.
func writeFormat(t testing.TB, invented *vocabulary.Vocabulary, format string) string {
	path := filepath.Join(t.TempDir(), "terms."+format)
	var err error
	switch format {
	case "tsv":
		err = invented.WriteTable(path)
	case "obo":
		err = invented.WriteOBO(path)
	default:
		path, err = invented.WriteUMLS(filepath.Dir(path))
	}
	check(t, err)
	return path
}

var formats = []string{"tsv", "obo", "rrf"}

// run is one use of a vocabulary, from loading to pre-annotated notes.
type run struct {
	vocab.LoadOptions
	packs *lang.Set
	notes []*casebook.Document
}

func runOf(path, text string) run {
	return run{LoadOptions: vocab.LoadOptions{Files: []vocab.File{{Path: path}}}, notes: []*casebook.Document{{ID: "n", Lang: "en", Text: text}}}
}

// result describes the notes' spans with their concepts, and reports whether anything had to be built.
func (r run) result(t testing.TB) (result string, built bool) {
	r.Progress = func(string) { built = true }
	v, err := vocab.Load(r.LoadOptions)
	check(t, err)
	annotator, err := preannotate.New(preannotate.Options{Analyzer: extract.New(extract.Options{Vocab: v, Packs: r.packs})})
	check(t, err)
	for _, note := range r.notes {
		doc, err := annotator.Annotate(note)
		check(t, err)
		spans, err := json.Marshal(doc.Spans)
		check(t, err)
		result += string(spans)
		for _, span := range doc.Spans {
			if c := v.Concept(span.Concept); c != nil {
				result += fmt.Sprintln(c.Name, c.Codes, len(c.Ancestors()), c.Descendants(), len(c.Sites))
			}
		}
	}
	return result, built
}

func (r run) uncached(t testing.TB) string {
	r.Cache = vocab.NoCache
	result, _ := r.result(t)
	return result
}

// expect checks that a run gives the result, and whether it came from the cache alone.
func (r run) expect(t *testing.T, when, want string, fromCache bool) {
	t.Helper()
	if got, built := r.result(t); got != want || built == fromCache {
		t.Errorf("%s: built: %v; got\n%s\nwant\n%s", when, built, got, want)
	}
}

func TestTheCacheChangesNoResult(t *testing.T) {
	for seed, format := range formats {
		t.Run(format, func(t *testing.T) {
			vocab.CacheAnySize(t)
			invented, random := vocabulary.New(6000, uint64(seed)), rand.New(rand.NewPCG(uint64(seed), 0))
			r := runOf(writeFormat(t, invented, format), "No fever. Known COPD.")
			for range 300 {
				for _, term := range invented.Concept(random.IntN(invented.Len())).Terms {
					letters := []rune(term.Text)
					slip := random.IntN(len(letters))
					typed := string(slices.Insert(letters, slip, letters[slip]))
					if term.Lang == "en" || term.Lang == "cs" {
						r.notes = append(r.notes, &casebook.Document{ID: "n", Lang: term.Lang, Text: term.Text + ". " + typed + "."})
					}
				}
			}
			want := r.uncached(t)
			if found := strings.Count(want, "C000"); found < 300 {
				t.Fatalf("the notes have only %d invented concepts", found)
			}
			r.expect(t, "first use", want, false)
			r.expect(t, "second use", want, true)
		})
	}
}

const zorbitis = "id\tkind\ten\nX:1\tdisease\tzorbitis\n"

func TestNoChangeGivesAStaleResult(t *testing.T) {
	const conso = "C1|ENG|P|L1|PF|S1|Y|A1||||X|PT|1|zorbitis|0|N||\nC2|ENG|P|L2|PF|S2|Y|A2||||X|PT|2|blorbitis|0|N||\n"
	const translations = "subject_id\ttranslation_value\nHP:1\tzorbitis\n"
	pack := func(name, content string) func(*testing.T, *run, string) {
		return func(t *testing.T, r *run, folder string) {
			packs, err := lang.Load(filepath.Dir(write(t, filepath.Join(folder, "en", name), content)))
			check(t, err)
			r.packs = packs
		}
	}
	file := func(name, content string) func(*testing.T, *run, string) {
		return func(t *testing.T, _ *run, folder string) { write(t, filepath.Join(folder, name), content) }
	}
	for name, c := range map[string]struct {
		file, content string
		change        func(t *testing.T, r *run, folder string)
	}{
		"an edit of the same size": {"v.tsv", zorbitis, file("v.tsv", strings.Replace(zorbitis, "X:1", "X:2", 1))},
		"semantic types":           {"MRCONSO.RRF", conso, file("MRSTY.RRF", "C1|T121|||A1||\n")},
		"new relations":            {"MRCONSO.RRF", conso, file("mrrel.rrf", "C1||CUI|PAR|C2||CUI||||X|X|||N||\n")},
		"the stemmer":              {"v.tsv", zorbitis, pack("stem.txt", "[stem.fixed]\nzorbitis = blorb\n")},
		"the encoding":             {"v.tsv", "id\tkind\ten\nX:1\tdisease\tzorbitis; čum\n", func(_ *testing.T, r *run, _ string) { r.Files[0].Encoding = "windows-1252" }},
		"a pack's terms":           {"v.tsv", zorbitis, func(_ *testing.T, r *run, _ string) { r.Tables = map[string]string{"t": "id\ten\nX:1\tblorb\n"} }},
		"the lexicon":              {"v.tsv", zorbitis, func(_ *testing.T, r *run, _ string) { r.NoLexicon = true }},
		"the language in the name": {"hp-en.tsv", translations, func(t *testing.T, r *run, folder string) {
			r.Files[0].Path = write(t, filepath.Join(folder, "hp-it.tsv"), translations)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			vocab.CacheAnySize(t)
			folder := t.TempDir()
			write(t, filepath.Join(folder, "MRSTY.RRF"), "C1|T047|||A1||\n")
			r := runOf(write(t, filepath.Join(folder, c.file), c.content), "Has zorbitis, fever, blorb and čum.")
			before, _ := r.result(t)
			c.change(t, &r, folder)
			want := r.uncached(t)
			if want == before {
				t.Fatalf("the change does not show in %s", want)
			}
			r.expect(t, "after the change", want, false)
		})
	}
}

func TestADamagedCacheIsMadeAgain(t *testing.T) {
	folder := vocab.CacheAnySize(t)
	r := runOf(write(t, filepath.Join(t.TempDir(), "v.tsv"), zorbitis), "Has zorbitis and COPD.")
	want, _ := r.result(t)
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(paths) < 2 {
		t.Fatalf("the cache holds %v", paths)
	}
	for i, path := range paths {
		content, err := os.ReadFile(path)
		check(t, err)
		other, err := os.ReadFile(paths[(i+1)%len(paths)])
		check(t, err)
		half := string(content[:len(content)/2])
		for _, damaged := range []string{half, half + strings.Repeat("\xff", len(content)-len(half)), string(other)} {
			write(t, path, damaged)
			r.expect(t, "damaged", want, false)
		}
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the file is not private: %v, %v", info, err)
		}
	}
	r.expect(t, "mended", want, true)
}

func TestAnUnwritableCacheOnlyWarns(t *testing.T) {
	vocab.CacheAnySize(t)
	r, warnings := runOf(write(t, filepath.Join(t.TempDir(), "v.tsv"), zorbitis), "Has zorbitis."), 0
	r.Cache, r.Warn = filepath.Join(r.Files[0].Path, "under a file"), func(string) { warnings++ }
	if r.expect(t, "unwritable", r.uncached(t), false); warnings != 1 {
		t.Errorf("got %d warnings, want one", warnings)
	}
}

func TestRunsAtOnceShareACache(t *testing.T) {
	vocab.CacheAnySize(t)
	r := runOf(write(t, filepath.Join(t.TempDir(), "v.tsv"), zorbitis), "Has zorbitis.")
	want := r.uncached(t)
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			if got, _ := r.result(t); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
	running.Wait()
	r.expect(t, "afterwards", want, true)
}

func TestOnlyALargeVocabularyIsCached(t *testing.T) {
	for padding, cached := range map[int]bool{0: false, 5 << 10: true} {
		comments := strings.Repeat("# "+strings.Repeat("-", 1<<10)+"\n", padding)
		r := runOf(write(t, filepath.Join(t.TempDir(), "v.tsv"), zorbitis+comments), "Has zorbitis.")
		r.Cache = t.TempDir()
		r.result(t)
		if files, _ := os.ReadDir(r.Cache); len(files) > 0 != cached {
			t.Errorf("%d kB gave %d files", padding, len(files))
		}
	}
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	const day = 24 * time.Hour
	folder, now := t.TempDir(), time.Unix(2e9, 0)
	tables := func(digit string) string { return strings.Repeat(digit, 56) + ".tables" }
	for name, age := range map[string]time.Duration{
		tables("1"): day, tables("2"): 2 * day, tables("3"): 3 * day, tables("4"): 90 * day,
		".casebook-1.partial": time.Minute, ".casebook-2.partial": 2 * day, "mine.tables": 90 * day,
	} {
		check(t, os.Chtimes(write(t, filepath.Join(folder, name), "0123456789"), time.Time{}, now.Add(-age)))
	}
	for _, c := range []struct {
		room int64
		kept []string
	}{{100, []string{tables("1"), tables("2"), tables("3")}}, {25, []string{tables("1"), tables("2")}}} {
		vocab.Prune(folder, c.room, now)
		entries, _ := os.ReadDir(folder)
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if want := slices.Concat([]string{".casebook-1.partial"}, c.kept, []string{"mine.tables"}); !slices.Equal(names, want) {
			t.Errorf("with room for %d bytes, got %v", c.room, names)
		}
	}
}
