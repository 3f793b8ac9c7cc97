package odm_test

import (
	"bytes"
	"fmt"
	"log"

	"casebook"
	"casebook/format/field"
	"casebook/format/odm"
)

func Example() {
	form := &casebook.Form{ID: "ed", Items: []casebook.Item{{ID: "fever", Label: "Fever", Type: casebook.YesNo}}}
	metadata, err := odm.WriteForm(form, &field.Losses{})
	if err != nil {
		log.Fatal(err)
	}
	again, err := odm.ReadForm(bytes.NewReader(metadata), false, func(warning string) { log.Print(warning) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(again.Items[0].Label, again.Items[0].Type)
	// Output: Fever yesno
}
