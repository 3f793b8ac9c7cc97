package agree

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"casebook"
)

// Method is a way to decide which spans make the consensus.
type Method string

// The methods.
const (
	// Auto weighs annotators by a reliability that it learns from their work, and by their own confidence.
	Auto Method = "auto"
	// Majority keeps a span if more than half of the annotators marked every token of it.
	Majority Method = "majority"
	// Unanimous keeps a span if all annotators marked every token of it.
	Unanimous Method = "unanimous"
	// Union keeps every distinct span.
	Union Method = "union"
)

// Set is a part of the merged spans.
type Set string

// The sets.
const (
	// ConsensusSet holds the spans that the method accepts.
	ConsensusSet Set = "consensus"
	// FuzzySet holds what somebody marked and the consensus has no span for.
	FuzzySet Set = "fuzzy"
	// BothSets holds the two together.
	BothSets Set = "all"
)

// ByConsensus is the annotator of merged documents and their spans.
const ByConsensus = "consensus"

// Keys of Ext in merged documents, spans and relations.
const (
	ExtAnnotators = "annotators" // of a document: whose work was merged
	ExtSupporters = "supporters" // who marked the span or a part of it, or drew the relation
	ExtSet        = "set"        // "consensus" or "fuzzy"
	ExtUntouched  = "untouched"  // true on a suggestion that everyone left as it was
)

// Options configure [Merge]. The zero value gives the consensus set of [Auto].
type Options struct {
	Method Method
	Set    Set
	// Exact makes Majority and Unanimous count only spans with the very same boundaries.
	Exact bool
}

// Check reports an option that [Merge] would refuse.
func (o Options) Check() error {
	if !slices.Contains([]Method{"", Auto, Majority, Unanimous, Union}, o.Method) {
		return fmt.Errorf("unknown method %q (have auto, majority, unanimous, union)", o.Method)
	}
	if !slices.Contains([]Set{"", ConsensusSet, FuzzySet, BothSets}, o.Set) {
		return fmt.Errorf("unknown set %q (have consensus, fuzzy, all)", o.Set)
	}
	if o.Exact && cmp.Or(o.Method, Auto) == Auto {
		return fmt.Errorf("exact boundaries need the method %s or %s", Majority, Unanimous)
	}
	return nil
}

// Merged is the outcome of [Merge].
type Merged struct {
	// Docs has one document for each panel that somebody finished.
	Docs    []*casebook.Document `json:"-"`
	Method  Method               `json:"method"`
	Written int                  `json:"documents"`
	// Single counts the documents that only one person finished, whose spans nobody checked.
	Single int `json:"single_annotator_documents"`
	// Unfinished counts the documents that nobody finished, which are left out.
	Unfinished int `json:"unfinished_documents"`
	// Consensus counts the spans of the consensus set, less the Untouched ones.
	Consensus int `json:"consensus_spans"`
	// Untouched counts the suggestions that are in the consensus set only because nobody changed them.
	Untouched  int           `json:"untouched_suggestions"`
	Fuzzy      int           `json:"fuzzy_spans"`
	Annotators []Reliability `json:"annotators"`
}

// verdict is a merged span with the marks behind it.
type verdict struct {
	span       casebook.Span
	backers    []mark
	set        Set
	confidence float64
	untouched  bool
}

// Merge makes one document of each panel's work.
func Merge(panels []Panel, options Options) (*Merged, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	j := judge{Options: options}
	j.Method, j.Set = cmp.Or(j.Method, Auto), cmp.Or(j.Set, ConsensusSet)
	merged := &Merged{Method: j.Method}
	var finished []Panel
	var ballots []ballot
	for _, panel := range panels {
		if len(panel.Works) == 0 {
			merged.Unfinished++
			continue
		}
		panel = panel.trimmed()
		// What everyone left untouched says nothing of how reliable they are.
		finished, ballots = append(finished, panel), append(ballots, newBallot(panel.without(panel.untouched())))
	}
	if j.Method == Auto {
		fit(ballots)
	}
	verdicts := make([][]verdict, len(ballots))
	for i, b := range ballots {
		for _, d := range b.disputes {
			verdicts[i] = append(verdicts[i], j.decide(b.Works, d)...)
		}
	}
	merged.Annotators = reliabilities(ballots, verdicts)
	j.precision = map[string]float64{}
	for _, r := range merged.Annotators {
		j.precision[r.Annotator] = r.trust()
	}
	for i, panel := range finished {
		all := append(verdicts[i], untouchedVerdicts(panel)...)
		merged.count(panel, all)
		merged.Docs = append(merged.Docs, j.document(panel, all))
	}
	return merged, nil
}

func (m *Merged) count(panel Panel, verdicts []verdict) {
	m.Written++
	if len(panel.Works) == 1 {
		m.Single++
	}
	for _, v := range verdicts {
		switch {
		case v.untouched:
			m.Untouched++
		case v.set == ConsensusSet:
			m.Consensus++
		default:
			m.Fuzzy++
		}
	}
}

func untouchedVerdicts(panel Panel) []verdict {
	keys, backers := panel.untouched(), map[spanKey][]mark{}
	for w, work := range panel.Works {
		for _, span := range distinct(work.Spans) {
			if key := keyOf(span); keys[key] {
				backers[key] = append(backers[key], mark{work: w, span: span})
			}
		}
	}
	var verdicts []verdict
	for marks := range maps.Values(backers) {
		verdicts = append(verdicts, verdict{span: marks[0].span, backers: marks, set: ConsensusSet, untouched: true})
	}
	return verdicts
}

type judge struct {
	Options
	// precision is the share of each annotator's spans that the consensus bears out.
	precision map[string]float64
}

// decide sorts the spans of one dispute into the consensus set and the fuzzy set.
func (j *judge) decide(works []Work, d *dispute) []verdict {
	votes, candidates := d.votes(len(works)), d.candidates()
	chosen := j.choose(works, d, candidates, votes)
	var verdicts []verdict
	spent := map[spanKey]bool{}
	judged := func(c *candidate, set Set, backers []mark) verdict {
		for _, m := range backers {
			spent[keyOf(m.span)] = true
		}
		v := verdict{span: c.span, backers: backers, set: set, confidence: float64(len(backers)) / float64(len(works))}
		if j.Method == Auto && !c.irregular {
			v.confidence = c.probability(d)
		}
		return v
	}
	for _, c := range candidates {
		if chosen[keyOf(c.span)] {
			verdicts = append(verdicts, judged(c, ConsensusSet, j.backersOf(c, d, chosen)))
		}
	}
	for _, c := range candidates {
		if !spent[keyOf(c.span)] {
			verdicts = append(verdicts, judged(c, FuzzySet, c.drawn))
		}
	}
	return verdicts
}

func (j *judge) backersOf(c *candidate, d *dispute, chosen map[spanKey]bool) []mark {
	if j.Exact || j.Method == Union {
		return c.drawn
	}
	return c.backers(d, chosen)
}

// choose returns the candidates of the consensus set.
func (j *judge) choose(works []Work, d *dispute, candidates []*candidate, votes [][]vote) map[spanKey]bool {
	quorum := len(works)/2 + 1
	switch j.Method {
	case Unanimous:
		quorum = len(works)
	case Union:
		quorum = 1
	}
	chosen := map[spanKey]bool{}
	for _, c := range candidates {
		byCount := j.Exact || quorum == 1
		switch {
		case len(c.drawn) == len(works), (byCount || c.irregular) && len(c.drawn) >= quorum:
			chosen[keyOf(c.span)] = true
		case byCount || len(c.span.Fragments) > 1:
		case j.Method != Auto:
			c.scoreByVote(d, votes, quorum)
		case d.corroborated(c.backers(d, nil)):
			c.scoreByBelief(d, votes)
		}
	}
	// What is already chosen has no rivals, though a quorum may nest one span in another.
	for _, sure := range candidates {
		for _, c := range sure.rivals {
			if chosen[keyOf(sure.span)] && len(c.drawn) < quorum {
				c.score = 0
			}
		}
	}
	for _, c := range schedule(candidates) {
		chosen[keyOf(c.span)] = true
	}
	return chosen
}

// corroborated keeps what one person alone marked out of the consensus, unless
// each of the others finds so much less that their silence says little.
func (d *dispute) corroborated(backers []mark) bool {
	const fraction = 2.0 / 3
	if len(backers) > 1 {
		return true
	}
	lone := backers[0].work
	for w, finds := range d.finds {
		if w != lone && finds > fraction*d.finds[lone] {
			return false
		}
	}
	return true
}

// confidenceOf discounts the model's belief by the chance that every supporter is mistaken.
func (j *judge) confidenceOf(works []Work, v verdict) float64 {
	confidence := v.confidence
	if j.Method == Auto {
		allWrong := 1.0
		for _, m := range v.backers {
			allWrong *= 1 - sureness(m.span)*j.precision[works[m.work].Annotator]
		}
		confidence *= 1 - allWrong
	}
	if v.untouched {
		// Leaving a suggestion alone is not an independent judgement.
		confidence = cmp.Or(v.span.Confidence, 0.5)
	}
	// Zero would mean that no confidence is stated.
	return max(math.Round(confidence*1000), 1) / 1000
}
