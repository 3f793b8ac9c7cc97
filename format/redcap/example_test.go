package redcap_test

import (
	"errors"
	"log"
	"os"

	"casebook"
	"casebook/format/redcap"
)

func Example() {
	form := &casebook.Form{ID: "ed", Items: []casebook.Item{{ID: "fever", Label: "Fever", Type: casebook.YesNo}}}
	file := redcap.NewImport(os.Stdout, form, nil)
	sheet := &casebook.Sheet{Filled: casebook.Filled{ID: "17", Form: "ed", Answers: []casebook.Answer{{Item: "fever", Values: []string{casebook.No}}}}}
	if err := errors.Join(file.Encode(sheet), file.Finish()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// record_id,fever,ed_complete
	// 17,0,
}
