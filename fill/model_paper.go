package fill

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"casebook"
	"casebook/lang"
	"casebook/llm"
	"casebook/text"
)

var (
	//go:embed prompts/paper.en.txt
	paperEnglish llm.Prompts
	//go:embed prompts/paper.it.txt
	paperItalian llm.Prompts
)

// Malformed is the reason for withholding a reply of the paper's protocol that
// has none of the allowed forms. The paper counts each as a false positive.
const Malformed = "the model's answer is malformed, or is a result that the note does not hold"

// paperTasks gives for each type of item the paper's task, and room for its longest valid answer.
var paperTasks = map[casebook.ItemType]struct {
	name      string
	maxTokens int
}{
	casebook.YesNo: {"yesno", 24}, casebook.Diagnosis: {"diagnosis", 12}, casebook.Result: {"result", 96}, casebook.Text: {"result", 96},
}

func (m *modelReader) checkPaperItems() error {
	for _, i := range m.open {
		if item := m.form.Items[i]; paperTasks[item.Type].name == "" {
			return fmt.Errorf("item %s is a %s, for which the paper's protocol has no question; leave out --protocol", item.ID, item.Type)
		}
	}
	return nil
}

func (m *modelReader) readByPaper(doc *casebook.Document) (findings, error) {
	c, prompts := m.consult(doc), paperEnglish
	if lang.Code(doc.Lang) == "it" {
		prompts = paperItalian
	}
	ask := func(items []int, part []llm.Passage) error { return c.askByPaper(prompts, items[0], part) }
	window := m.Client.Context(m.Context)
	room := max(window*3/4-llm.Tokens(prompts.Text("yesno guidelines")), window/leastNoteShare)
	// The guidelines come before the note, so only questions of one task share a prefix.
	items := slices.Concat(c.batches(m.open, window)...)
	for _, part := range llm.Split(doc.Text, c.wholeNote(), room) {
		for _, item := range items {
			if err := c.askInPieces([]int{item}, part, ask); err != nil {
				return c.finish(err)
			}
		}
	}
	return c.finish(nil)
}

func (c *consultation) askByPaper(prompts llm.Prompts, index int, part []llm.Passage) error {
	item := &c.form.Items[index]
	task := paperTasks[item.Type]
	question := prompts.Text(task.name+" question", "item", strings.TrimRight(llm.OneLine(item.Label), ".?"))
	request := llm.Request{MaxTokens: task.maxTokens, Partial: true, Messages: []llm.Message{
		llm.System(prompts.Text("system", "task", prompts.Text(task.name+" task"))),
		llm.User(prompts.Text("user", "guidelines", prompts.Text(task.name+" guidelines"), "note", c.show(part), "question", question)),
	}}
	return c.Client.Ask(c.Context, request, func(reply llm.Reply) error {
		said := paperWords(reply.Text)
		if strings.HasPrefix(said, prompts.Text("not available")) || strings.HasPrefix(said, paperEnglish.Text("not available")) {
			return nil
		}
		var found []candidate
		switch {
		case reply.CutOff:
		case task.name == "result":
			found = c.paperResults(reply.Text, part[0])
		default:
			// The protocol asks for no quotation, so all that can be cited is what the model read.
			if answer, ok := paperPresence(prompts, item, said, c.quoted("", part[0])); ok {
				found = []candidate{answer}
			}
		}
		if len(found) == 0 {
			c.add(index, refusal(Malformed))
			return llm.ErrFlawed
		}
		earlier := c.found.candidates[index] // from a part of a long note that overlaps this one
		for _, answer := range found {
			if !slices.ContainsFunc(earlier, func(e candidate) bool { return e.at == answer.at }) {
				c.add(index, answer)
			}
		}
		return nil
	})
}

// paperWords leaves of an answer what is compared: its words, without case and punctuation.
func paperWords(answer string) string {
	return strings.Join(strings.FieldsFunc(text.Fold(answer), func(r rune) bool { return strings.ContainsRune(" \t\r\n_,.;:!'\"*", r) }), " ")
}

// paperPresence reads "[modality] polarity[, permanence]", or for a diagnosis the polarity alone.
func paperPresence(prompts llm.Prompts, item *casebook.Item, said string, answer candidate) (candidate, bool) {
	rest := said + " "
	take := func(names ...string) string {
		for _, name := range names {
			if after, found := strings.CutPrefix(rest, paperWords(prompts.Text(name))+" "); found {
				rest = after
				return name
			}
		}
		return ""
	}
	modality, permanence := "", ""
	if item.Type == casebook.YesNo {
		modality = take(casebook.Actual, casebook.Hypothetical, casebook.Hedged)
	}
	if answer.value = take(casebook.Yes, casebook.No); answer.value == casebook.No {
		answer.rank = rankDenied
	}
	if item.Type == casebook.YesNo {
		permanence = take(casebook.Permanent, casebook.Finite, "unknown permanence")
	}
	if modality != "" {
		answer.set(casebook.AttrModality, modality)
	}
	if permanence == casebook.Permanent || permanence == casebook.Finite {
		answer.set(casebook.AttrPermanence, permanence)
	}
	return answer, answer.value != "" && rest == ""
}

var paperSeparator = regexp.MustCompile(`\[\\*MULTI_ANSWER\]`)

// paperResults keeps the model's spelling, since the paper matches strictly. It returns nothing if any result is not in the note.
func (c *consultation) paperResults(reply string, shown llm.Passage) (found []candidate) {
	for _, value := range paperSeparator.Split(reply, -1) {
		value = strings.TrimRight(strings.Trim(value, " \t\r\n\""), ".,;")
		place, ok := c.quotes.find(value, shown)
		if !ok {
			return nil
		}
		found = append(found, c.quoted(value, place))
	}
	return found
}
