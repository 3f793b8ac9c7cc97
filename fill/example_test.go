package fill_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/fill"
)

func Example() {
	form := &casebook.Form{ID: "ed", Lang: "en", Items: []casebook.Item{
		{ID: "fever", Label: "fever", Type: casebook.YesNo},
		{ID: "hb", Label: "haemoglobin", Type: casebook.Number, Hints: casebook.Hints{Unit: "g/dl"}},
	}}
	filler, err := fill.New(form, fill.Options{})
	if err != nil {
		log.Fatal(err)
	}
	sheet, err := filler.Fill(&casebook.Document{ID: "n1", Lang: "cs", Text: "Afebrilní. Hb 91 g/l."})
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range sheet.Answers {
		fmt.Println(answer.Item, answer.Values, answer.Evidence[0].Text)
	}
	// Output:
	// fever [no] Afebrilní
	// hb [9.1] Hb 91 g/l
}
