package fill

import (
	"regexp"
	"strings"

	"casebook"
)

// baseline is the substring matcher of Ferrazzi et al. (2025), section 4: yes
// if the label is in the note, and for a test the first number after its label.
type baseline struct {
	questions []*question
	labels    []*regexp.Regexp
}

var firstNumber = regexp.MustCompile(`\d+(?:[.,]\d+)?`)

func newBaseline(form *casebook.Form) *baseline {
	b := &baseline{}
	for i := range form.Items {
		label := strings.TrimRight(strings.TrimSpace(form.Items[i].Label), ". ")
		b.questions = append(b.questions, &question{item: &form.Items[i]})
		b.labels = append(b.labels, regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(label, ""))))
	}
	return b
}

func (b *baseline) read(doc *casebook.Document) (findings, error) {
	found := findings{questions: b.questions}
	for i, q := range b.questions {
		at := b.labels[i].FindStringIndex(doc.Text)
		if at == nil || at[0] == at[1] {
			continue
		}
		c := candidate{value: casebook.Yes, rank: rankStated, alternative: wholeItem}
		switch q.item.Type {
		case casebook.YesNo, casebook.Diagnosis:
		case casebook.Result, casebook.Number, casebook.Text:
			number := firstNumber.FindStringIndex(doc.Text[at[1]:])
			if number == nil {
				continue
			}
			c.value = doc.Text[at[1]+number[0] : at[1]+number[1]]
			if at[1] += number[1]; q.item.Type == casebook.Number {
				c.value = strings.ReplaceAll(c.value, ",", ".")
			}
		default:
			continue
		}
		c.sentence = doc.Text[at[0]:at[1]]
		c.detail.Evidence = []casebook.Evidence{doc.Quote(at[0], at[1])}
		found.add(i, []candidate{c})
	}
	return found, nil
}
