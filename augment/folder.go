package augment

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format"
	"casebook/format/table"
	"casebook/internal/output"
	"casebook/internal/parallel"
	"casebook/ner"
)

// folder is where a bootstrap keeps its files. Each appears whole, and the
// state is written last, so a run that is cut off repeats at most one step.
type folder string

// The files that users of a bootstrap's folder need.
const (
	BestModelFile = "best.model"
	RulesFile     = "rules.tsv"
)

const (
	stateFile    = "state.json"
	poolFile     = "unlabelled.jsonl"
	modelFile    = "tagger.model"
	taggedFile   = "tagged.jsonl"
	phrasesFile  = "phrases.tsv"
	sampleFile   = "sample.jsonl"
	reviewedStem = "reviewed"
	finalFile    = "final.jsonl"
	stateVersion = 1
)

func inRound(number int, name string) string {
	return filepath.Join("round-"+strconv.Itoa(number), name)
}

// Files returns the paths, within a bootstrap's folder, of the round's sample and of where it goes once it is reviewed.
func (r Round) Files() (sample, reviewed string) {
	return inRound(r.Number, sampleFile), inRound(r.Number, reviewedStem+".jsonl")
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // all were read from files, or are plain numbers
	return hex.EncodeToString(sum.Sum(nil))
}

// resume returns the folder's run, or a new one if the folder is absent or holds at most a file of rules.
func (f folder) resume(inputs string) (*Run, error) {
	run := &Run{Version: stateVersion, Inputs: inputs}
	data, err := os.ReadFile(f.path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(string(f))
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != RulesFile && e.Name()[0] != '.' }) {
			return nil, fmt.Errorf("%s holds other files; name a new folder", f)
		}
		return run, nil
	}
	if err == nil {
		err = json.Unmarshal(data, run)
	}
	switch {
	case run.Version > stateVersion:
		return nil, fmt.Errorf("%s was made by a newer Casebook; upgrade to go on with it", f)
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", f.path(stateFile), err)
	case run.Inputs != inputs:
		return nil, fmt.Errorf("%s holds a run with other annotated notes or settings; give the same ones, or name a new folder", f)
	case run.Best < 0 || run.Best >= max(len(run.Rounds), 1) || slices.ContainsFunc(run.Rounds, func(r Round) bool { return r.Scores == nil }):
		return nil, fmt.Errorf("%s is damaged; name a new folder", f.path(stateFile))
	}
	return run, nil
}

func (f folder) start(run *Run) error {
	if err := f.save(run); err != nil {
		return err
	}
	if _, err := os.Stat(f.path(RulesFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return f.writeFile(RulesFile, []byte(rulesHeader))
}

func (f folder) save(run *Run) error {
	data, err := json.MarshalIndent(run, "", " ")
	if err != nil {
		return err
	}
	return f.writeFile(stateFile, data)
}

func (f folder) writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o700); err != nil {
		return err
	}
	return output.WriteFile(f.path(name), nil, data)
}

func (f folder) writeModel(name string, model *ner.Model) error {
	var data bytes.Buffer
	if err := model.Write(&data); err != nil {
		return err
	}
	return f.writeFile(name, data.Bytes())
}

func (f folder) read(name string) ([]*casebook.Document, error) {
	return parallel.Collect(format.ReadDocuments([]string{f.path(name)}, format.ReadOptions{}))
}

func (f folder) write(name string, docs []*casebook.Document) error {
	w, err := format.CreateDocuments(f.path(name), format.WriteOptions{})
	if err != nil {
		return err
	}
	defer w.Abort()
	for _, doc := range docs {
		if err := w.Write(doc); err != nil {
			return err
		}
	}
	return w.Close()
}

// handOut writes what reviewers need, and returns the digest of the sample's file.
func (f folder) handOut(number int, tagged, sample []*casebook.Document) (string, error) {
	if err := f.writeFile(inRound(number, phrasesFile), commonPhrases(tagged)); err != nil {
		return "", err
	}
	if err := errors.Join(f.write(inRound(number, taggedFile), tagged), f.write(inRound(number, sampleFile), sample)); err != nil {
		return "", err
	}
	data, err := os.ReadFile(f.path(inRound(number, sampleFile)))
	return digest(data), err
}

// findReview returns the name of the reviewed sample: a file or folder called
// reviewed, in any format, or else the sample itself if it was edited in place.
func (f folder) findReview(round Round) (string, error) {
	entries, err := os.ReadDir(f.path(inRound(round.Number, "")))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		stem, _, _ := strings.Cut(e.Name(), ".")
		return !strings.EqualFold(stem, reviewedStem)
	})
	switch {
	case err != nil:
		return "", err
	case len(entries) > 1:
		return "", fmt.Errorf("round %d has both %s and %s; keep one", round.Number, entries[0].Name(), entries[1].Name())
	case len(entries) == 1:
		return inRound(round.Number, entries[0].Name()), nil
	}
	name := inRound(round.Number, sampleFile)
	if data, err := os.ReadFile(f.path(name)); err == nil && digest(data) != round.Sample {
		return name, nil
	}
	return "", nil
}

// commonPhrases lists what was tagged more than once, commonest first: that is where a rule pays.
func commonPhrases(docs []*casebook.Document) []byte {
	counts := map[[2]string]int{}
	for _, doc := range docs {
		for _, span := range doc.Spans {
			counts[[2]string{span.Label, strings.ToLower(strings.Join(strings.Fields(textOf(doc, span)), " "))}]++
		}
	}
	out := table.AppendRow(nil, '\t', "count", "label", "text")
	for _, phrase := range slices.SortedFunc(maps.Keys(counts), func(a, b [2]string) int {
		return cmp.Or(counts[b]-counts[a], slices.Compare(a[:], b[:]))
	}) {
		if counts[phrase] > 1 {
			out = table.AppendRow(out, '\t', strconv.Itoa(counts[phrase]), phrase[0], phrase[1])
		}
	}
	return out
}
