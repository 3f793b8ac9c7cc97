package fill

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"casebook"
	"casebook/extract"
	"casebook/text"
)

// setting is what an item takes from the form around it.
type setting struct {
	// subject is what the item is about where its label does not say.
	subject      []target
	subjectQuery int
	// confined is set if an answer must stand where the note speaks of the subject.
	confined bool
	// bare is set if the label only names a property of the subject, and course if that is its start, end or continuing.
	bare   bool
	course string
	// under is the kind of heading under which an answer must stand, if any.
	under string
	// leftovers is set on an item such as "Other symptoms", which takes only what no other item does.
	leftovers bool
	// rowDate is set on the item that takes the date of each row of a repeating instrument.
	rowDate bool
	// reasons and optionWords are parallel to the options of a bare item.
	reasons     []string
	optionWords []part
	// twins are the items, this one among them, that nothing tells apart.
	twins []*casebook.Item
	// idle is set on an item that the built-in engine leaves empty.
	idle bool
}

// The values of a pack's [course] list.
const (
	courseStart    = "start"
	courseStop     = "stop"
	courseContinue = "continue"
)

// mostContextWords keeps a note or a section that gives instructions from being taken for a subject.
const mostContextWords = 6

var (
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	someWord  = regexp.MustCompile(`[^\d_]{4}`)
)

// formReader understands each item from its label together with its options,
// branching parent, field note, variable name and section.
type formReader struct {
	*reader
	items     []casebook.Item
	index     map[string]int
	questions []*question
	// alike lists the items that have the same label and type.
	alike map[[2]string][]int
	// clues and names remember [formReader.cluesOf] and [formReader.conceptWords].
	clues  map[int]*[clueCount]string
	names  map[string]string
	frames map[string]frame
	labels map[string]label
}

// The clues to an item's subject, best first.
const (
	fromParent = iota
	fromNote
	fromName
	fromSection
	fromGroup
	clueCount
)

// readForm understands the items that are needed. The others get a question that finds nothing.
func (r *reader) readForm(form *casebook.Form, needed []bool) []*question {
	fr := &formReader{reader: r, items: form.Items, index: map[string]int{}, questions: make([]*question, len(form.Items)),
		alike: map[[2]string][]int{}, clues: map[int]*[clueCount]string{}, names: map[string]string{}, frames: map[string]frame{}, labels: map[string]label{}}
	for i := range form.Items {
		if fr.index[form.Items[i].ID] = i; form.Items[i].Skip == "" {
			fr.alike[likeness(&form.Items[i])] = append(fr.alike[likeness(&form.Items[i])], i)
		}
	}
	plain := map[string]*question{}
	for i := range form.Items {
		if !needed[i] {
			fr.questions[i] = &question{item: &form.Items[i], setting: setting{idle: true}}
			continue
		}
		fr.questions[i] = fr.readPlain(&form.Items[i], plain)
		fr.addContext(i)
	}
	fr.findRowDates()
	fr.findTwins()
	return fr.questions
}

func likeness(item *casebook.Item) [2]string { return [2]string{item.Label, string(item.Type)} }

func isHinted(item *casebook.Item) bool {
	return len(item.Synonyms)+len(item.Includes)+len(item.Concepts) > 0
}

// readPlain reads an item by itself. Large forms repeat their items, so each wording is read once.
func (fr *formReader) readPlain(item *casebook.Item, read map[string]*question) *question {
	worded := *item
	worded.Label = fr.withoutCondition(item.Label)
	if strings.Contains(item.Label, "_") && !strings.Contains(item.Label, " ") {
		worded.Label = fr.nameAsLabel(item.Label, item.Type)
	}
	if item.Type == casebook.YesNo {
		worded.Options = nil // they only give the form's codes
	}
	if item.Unit == "" && item.Note != "" {
		worded.Unit = fr.frameOf(item.Note).unit
	}
	wording, unique := []string{worded.Label, string(item.Type), worded.Unit}, isHinted(item)
	for _, o := range worded.Options {
		wording, unique = append(wording, o.Code, o.Label), unique || o.Range != nil || len(o.Synonyms) > 0
	}
	key := strings.Join(wording, "\x00")
	shared := read[key]
	if unique || shared == nil {
		q := fr.readItem(&worded)
		if item.Type == casebook.Text && q.unit != "" && q.isAboutTest() && !q.targets[0].anchor.isLiteral() {
			worded.Type = casebook.Number // "Weight (kg)" in a field without validation
			q = fr.readItem(&worded)
		}
		if shared = q; !unique {
			read[key] = q
		}
	}
	q := *shared
	worded.Type, worded.Label, worded.Options = q.item.Type, item.Label, item.Options
	worded.Pick = cmp.Or(item.Pick, impliedPicks[q.asks&asksPick])
	q.item, q.options = &worded, slices.Clone(q.options)
	return &q
}

// nameAsLabel reads a variable name in the order that gives the plainer meaning: bp_systolic is "systolic bp".
func (fr *formReader) nameAsLabel(name string, itemType casebook.ItemType) string {
	words := strings.Split(name, "_")
	forward := strings.Join(words, " ")
	slices.Reverse(words)
	backward := strings.Join(words, " ")
	a, b := fr.readLabel(forward, itemType).targets, fr.readLabel(backward, itemType).targets
	if len(a) > 0 && len(b) > 0 && len(b[0].others) < len(a[0].others) {
		return backward
	}
	return forward
}

// withoutCondition drops an opening such as "If yes,", which the branching logic already says.
func (fr *formReader) withoutCondition(label string) string {
	if cut := strings.IndexAny(label, ",:"); cut > 0 && fr.frameOf(label[:cut]).conditional && strings.TrimSpace(label[cut+1:]) != "" {
		return strings.TrimSpace(label[cut+1:])
	}
	return label
}

func (fr *formReader) label(words string) label {
	if _, found := fr.labels[words]; !found {
		fr.labels[words] = fr.readLabel(words, casebook.Choice)
	}
	return fr.labels[words]
}

// addContext completes a question whose label names no subject, or is also another item's.
func (fr *formReader) addContext(i int) {
	item, q := &fr.items[i], fr.questions[i]
	frame, shared := fr.frameOf(fr.withoutCondition(item.Label)), len(fr.alike[likeness(item)]) > 1
	if item.Section != "" && fr.frameOf(item.Section).heading == extract.SectionFamily && item.Type != casebook.Number && item.Type != casebook.Result {
		q.asks |= asksFamily
	}
	if isHinted(item) {
		if q.bare = frame.bare && (frame.course != "" || frame.attribute); q.bare {
			q.subject = slices.DeleteFunc(slices.Clone(q.targets), func(t target) bool { return t.alternative != wholeItem && len(item.Concepts) == 0 })
			fr.askOfSubject(q, frame, true)
		}
		return
	}
	if item.Label == item.ID && item.Group != "" && fr.conceptWords(strings.ReplaceAll(item.ID, "_", " ")) == "" && !someWord.MatchString(item.ID) {
		q.idle, q.targets = true, nil // a field without a label, called b or aa_2
		return
	}
	q.leftovers = frame.other && item.Group != "" && len(q.options) == 0
	if !shared && (!frame.bare || item.Type == casebook.Result && item.When == nil && item.Group == "" && len(q.targets) > 0) {
		return
	}
	clue, source := fr.subjectOf(i)
	if shared {
		fr.tellApart(i, q)
	}
	if item.Type == casebook.Text && frame.bare && fr.explainsOther(item.When) {
		clue, shared = "", true
	}
	if q.subject = fr.label(clue).targets; len(q.subject) == 0 {
		q.idle = shared && frame.bare && (frame.course != "" || frame.attribute || frame.specify) && item.Type != casebook.MultiChoice
		return
	}
	switch anchor := q.subject[0].anchor; {
	case frame.bare && frame.suits(item.Type, anchor, source == fromParent || source == fromGroup):
		q.bare = true
		fr.askOfSubject(q, frame, shared)
	case !shared:
		q.subject = nil
	case anchor.describes(): // "Pain" under "Left knee"
		asked := q.asks
		q.label = fr.readLabel(clue+" "+item.Label, item.Type)
		q.asks, q.subject = q.asks|asked, nil
		fr.rereadOptions(q)
	default:
		q.confined = true
	}
}

// askOfSubject makes the subject what the question looks for.
func (fr *formReader) askOfSubject(q *question, frame frame, confined bool) {
	q.targets, q.literal, q.wordings, q.course, q.confined = q.subject, part{}, nil, frame.course, confined
	q.written, q.section = part{}, ""
	q.idle = frame.attribute && len(q.options) == 0 || q.course != "" && q.item.Type != casebook.Date && q.item.Type != casebook.YesNo && len(q.options) == 0
	if q.course != "" && q.item.Type != casebook.Date {
		q.item.Pick = cmp.Or(q.item.Pick, casebook.Last)
	}
	fr.rereadOptions(q)
	for _, o := range q.options {
		q.reasons, q.optionWords = append(q.reasons, fr.frameOf(o.Label).reason), append(q.optionWords, fr.frameOf(o.Label).words)
	}
}

func (fr *formReader) rereadOptions(q *question) {
	if len(q.options) > 0 {
		q.options = nil
		fr.readOptions(q)
	}
}

// tellApart takes from an item's clues what is no subject: whose it is, when, and under which heading it stands.
func (fr *formReader) tellApart(i int, q *question) {
	item := &fr.items[i]
	for _, words := range []string{item.Note, item.Section, strings.Join(nameWords.FindAllString(cmp.Or(item.Name, item.ID), -1), " ")} {
		if words != "" && text.CountWords(words) <= mostContextWords {
			q.asks |= fr.label(words).asks & (asksFamily | asksGiven | asksUsual)
		}
	}
	differs := slices.ContainsFunc(fr.alike[likeness(item)], func(other int) bool { return fr.items[other].Section != item.Section })
	if differs && q.asks&asksFamily == 0 {
		q.under = fr.frameOf(item.Section).heading
	}
}
