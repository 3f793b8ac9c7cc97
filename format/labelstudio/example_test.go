package labelstudio_test

import (
	"fmt"
	"log"

	"casebook/format/labelstudio"
)

func Example() {
	task := map[string]any{"annotation_id": 1.0, "annotator": "ana", "text": "No fever.", "label": []any{
		map[string]any{"start": 3.0, "end": 8.0, "text": "fever", "labels": []any{"Symptom"}},
	}}
	doc, _, err := labelstudio.Document(task, labelstudio.Options{ID: "n1"})
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range doc.Spans {
		fmt.Println(span.Label, doc.Text[span.Start:span.End])
	}
	// Output: Symptom fever
}
