package fhir_test

import (
	"fmt"
	"log"

	"casebook/format/fhir"
)

func Example() {
	questionnaire := map[string]any{"resourceType": "Questionnaire", "item": []any{
		map[string]any{"linkId": "1", "text": "Fever", "type": "boolean"},
		map[string]any{"linkId": "2", "text": "Weight", "type": "decimal"},
	}}
	form, err := fhir.ReadQuestionnaire(questionnaire, "ed")
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range form.Items {
		fmt.Println(item.Label, item.Type)
	}
	// Output:
	// Fever yesno
	// Weight number
}
