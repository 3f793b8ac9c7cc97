package agree

import (
	"testing"

	"casebook"
)

func TestAStraySpanDoesNotSetAllOthersAgainstEachOther(t *testing.T) {
	const spans = 1000
	d := &dispute{marks: []mark{{span: casebook.Span{End: 10 * spans}}}}
	for i := range spans {
		d.marks = append(d.marks, mark{work: 1, span: casebook.Span{Start: 10 * i, End: 10*i + 10}})
	}
	compared := 0
	for _, c := range d.candidates() {
		compared += len(c.rivals)
	}
	if compared != 2*spans {
		t.Errorf("%d spans have %d rivals in all, want the stray one each", spans, compared)
	}
}
