package augment

import (
	"reflect"
	"testing"

	"casebook"
)

func TestASentenceLooksOnlyAtItsOwnRelations(t *testing.T) {
	doc := &casebook.Document{Relations: []casebook.Relation{{From: "b", To: "a"}, {From: "c", To: "a"}, {From: "a", To: "c"}, {From: "a", To: "b"}}}
	outgoing, want := relationsByStart(doc), []casebook.Relation{doc.Relations[0], doc.Relations[3]}
	doc.Relations[1].From = "b" // a search through all of them would now find it
	if got := relationsAmong([]casebook.Span{{ID: "a"}, {ID: "b"}, {}}, doc, outgoing); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
