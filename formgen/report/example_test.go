package report_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"casebook/format"
	"casebook/formgen"
	"casebook/formgen/report"
)

func Example() {
	dataset, err := formgen.Build(format.ReadDocuments([]string{"../../examples/corpus"}, format.ReadOptions{}), formgen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	files, err := report.Files(dataset, dataset.Summarize())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Sorted(maps.Keys(files)))
	// Output: [graph.svg report.html table3-cells.csv table7-diagnoses.csv table8-groups.csv]
}
