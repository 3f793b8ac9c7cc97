package agree

import "math"

// The model is Dawid and Skene's (1979), for each label and token: an annotator
// marks true tokens at one rate and others at another. The token's own wording
// is a further witness, by how the same word and word pairs were judged
// elsewhere. Expectation maximisation fits it to the annotators' work alone.

const (
	rounds = 15
	// teamTokens is how many true tokens an annotator's rates borrow from the
	// team's, so that somebody with little work is taken to be average.
	teamTokens = 50
	// wordTokens is how many tokens a word's rate borrows from its label's.
	wordTokens = 5
	// What misleads one person tends to mislead the next. So a crowd of more than
	// independent people is discounted by likeMinded for each further one.
	independent = 3
	likeMinded  = 0.1
)

// tally counts marked tokens among true ones, and among the others.
type tally struct{ hits, truths, alarms, others float64 }

// ordinary is what is assumed of a team before any of its work is seen.
var ordinary = tally{hits: 8, truths: 10, alarms: 1, others: 100}

func (t *tally) add(o tally, times float64) {
	t.hits += times * o.hits
	t.truths += times * o.truths
	t.alarms += times * o.alarms
	t.others += times * o.others
}

// leaningOn adds teamTokens true tokens, and other tokens in proportion, at the prior's rates.
func (t tally) leaningOn(prior tally) tally {
	t.add(prior, teamTokens/prior.truths)
	return t
}

func (t tally) sensitivity() float64 { return t.hits / t.truths }

// weights returns the log-likelihood ratios of a mark and of silence. Nobody counts as worse than chance.
func (t tally) weights() (marked, silent float64) {
	alarm := t.alarms / t.others
	sensitivity := max(t.sensitivity(), alarm)
	return math.Log(sensitivity / alarm), math.Log((1 - sensitivity) / (1 - alarm))
}

// skill is one annotator at one label.
type skill struct {
	read float64 // tokens in the annotator's documents
	tally
	person *tally // over all labels
}

// wording counts how often a word or pair of words occurs, and how often it is believed to have one label.
type wording struct{ seen, labelled float64 }

// trial is a dispute as the model sees it.
type trial struct {
	*dispute
	votes  [][]vote
	skills []*skill
	// wordings holds each token's word, its pair with the one before, and its pair with the next.
	wordings [][3]*wording
	// base is the label's count over all tokens.
	base *wording
}

type model struct {
	trials   []trial
	skills   []*skill
	wordings []*wording
	team     tally
}

// fit sets the beliefs and weights of each dispute between two or more people.
func fit(ballots []ballot) {
	m := newModel(ballots)
	for range rounds {
		m.count()
		for _, t := range m.trials {
			m.judge(t)
		}
	}
}

// phrase is a word, with the next one or alone, at one label or at none.
type phrase struct {
	label       string
	first, next int32
}

const noWord = -1

func phrasesAt(words []int32, t int) [3]phrase {
	return [3]phrase{{first: words[t], next: noWord}, {first: words[t-1], next: words[t]}, {first: words[t], next: words[t+1]}}
}

func newModel(ballots []ballot) *model {
	m, vocabulary := &model{}, vocabulary{}
	read, tokens := map[string]float64{}, 0.0
	seen := map[phrase]float64{}
	people, skills, wordings := map[string]*tally{}, map[[2]string]*skill{}, map[phrase]*wording{}
	for _, b := range ballots {
		if len(b.Works) < 2 {
			continue
		}
		words := vocabulary.number(b.Doc.Text, b.starts, b.ends)
		for t := range b.starts {
			phrases := phrasesAt(words, t+1)
			seen[phrases[0]]++
			seen[phrases[1]]++
		}
		seen[phrasesAt(words, len(b.starts))[2]]++
		tokens += float64(len(b.starts))
		for _, work := range b.Works {
			read[work.Annotator] += float64(len(b.starts))
		}
		for _, d := range b.disputes {
			t := trial{dispute: d, votes: d.votes(len(b.Works)), base: entry(wordings, phrase{d.label, noWord, noWord})}
			for _, work := range b.Works {
				t.skills = append(t.skills, entry(skills, [2]string{work.Annotator, d.label}))
			}
			for i := d.from; i < d.to; i++ {
				var ofToken [3]*wording
				for k, p := range phrasesAt(words, i+1) {
					ofToken[k] = entry(wordings, phrase{d.label, p.first, p.next})
				}
				t.wordings = append(t.wordings, ofToken)
			}
			m.trials = append(m.trials, t)
		}
	}
	for p, w := range wordings {
		w.seen = seen[phrase{first: p.first, next: p.next}]
		if p.first == noWord {
			w.seen = tokens
		}
		m.wordings = append(m.wordings, w)
	}
	// Sums in a fixed order give the same result on every run.
	for _, key := range sortedPairs(skills) {
		s := skills[key]
		s.read, s.person = read[key[0]], entry(people, key[0])
		m.skills = append(m.skills, s)
	}
	return m
}

// tallyOf counts one annotator's marks in a trial. The other tokens are counted over whole documents.
func (t trial) tallyOf(w int) tally {
	var sum tally
	for i, p := range t.belief {
		sum.truths += p
		sum.others -= p
		if t.votes[w][i].marked {
			sum.hits += p
			sum.alarms += 1 - p
		}
	}
	return sum
}

// count tallies everyone's work against the present beliefs.
func (m *model) count() {
	for _, s := range m.skills {
		s.tally, *s.person = tally{others: s.read}, tally{}
	}
	for _, w := range m.wordings {
		w.labelled = 0
	}
	for _, t := range m.trials {
		for w, s := range t.skills {
			s.add(t.tallyOf(w), 1)
		}
		for i, p := range t.belief {
			t.base.labelled += p
			t.wordings[i][0].labelled += p
			// A pair has the label to the degree that its two tokens have.
			t.wordings[i][1].labelled += p / 2
			t.wordings[i][2].labelled += p / 2
		}
	}
	m.team = ordinary
	for _, s := range m.skills {
		s.person.add(s.tally, 1)
		m.team.add(s.tally, 1)
	}
}

// ratesOf returns an annotator's tally at a trial's label, leaning on their work
// at other labels and that on the team's. The trial itself is left out, so
// that nobody vouches for themselves.
func (m *model) ratesOf(t trial, w int) tally {
	own, elsewhere := t.skills[w].tally, *t.skills[w].person
	elsewhere.add(own, -1)
	own.add(t.tallyOf(w), -1)
	return own.leaningOn(elsewhere.leaningOn(m.team))
}

// judge renews the belief about each token of a trial.
func (m *model) judge(t trial) {
	base := (t.base.labelled + 1) / (t.base.seen + 10)
	odds := make([]float64, len(t.belief))
	for i := range odds {
		odds[i] = logit(base) + t.wordingOdds(i, base)
	}
	worth := 1 / (1 + likeMinded*float64(max(len(t.votes)-independent, 0)))
	for w, row := range t.votes {
		rates := m.ratesOf(t, w)
		marked, silent := rates.weights()
		t.finds[w], t.weights[w] = rates.sensitivity(), marked-silent
		for i, v := range row {
			// A doubtful mark lies between a mark and silence.
			odds[i] += worth * (silent + v.sure*(marked-silent))
		}
	}
	for i := range odds {
		t.belief[i] = 1 / (1 + math.Exp(-odds[i]))
	}
}

// wordingOdds is what other occurrences of a token's word and pairs add to its log odds.
func (t trial) wordingOdds(i int, base float64) float64 {
	odds := func(w *wording, own float64) float64 {
		return logit((max(w.labelled-own, 0)+wordTokens*base)/(w.seen-1+wordTokens)) - logit(base)
	}
	own, w := t.belief[i], t.wordings[i]
	return odds(w[0], own) + (odds(w[1], (t.beliefAt(i-1)+own)/2)+odds(w[2], (own+t.beliefAt(i+1))/2))/2
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }
