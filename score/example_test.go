package score_test

import (
	"fmt"
	"log"

	"casebook"
	"casebook/score"
)

func Example() {
	form := &casebook.Form{ID: "ed", Items: []casebook.Item{{ID: "fever", Label: "Fever", Type: casebook.YesNo}}}
	filled := func(note, value string) casebook.Filled {
		return casebook.Filled{ID: note, Answers: []casebook.Answer{{Item: "fever", Values: []string{value}}}}
	}
	report, err := score.Score([]score.Group{{
		Form:    form,
		Gold:    []casebook.Filled{filled("n1", casebook.Yes), filled("n2", casebook.No)},
		Answers: []casebook.Filled{filled("n1", casebook.Yes), {ID: "n2"}},
	}}, score.Options{Scheme: score.Strict})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("F1 %.2f; %s in %s\n", report.Score, report.Errors[0].Kind, report.Errors[0].Note)
	// Output: F1 0.67; missed in n2
}
