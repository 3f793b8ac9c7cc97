package visit_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/source"
	"casebook/format/visit"
)

func Example() {
	file, err := source.Open(source.Stdin, source.Options{Stdin: strings.NewReader("event,from,to\nbaseline,2024-03-01,2024-03-31\nmonth_3,2024-05-15,2024-06-30\n")})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	windows, err := visit.Read(file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(windows.Events("p7", "2024-06-10", func(string) string { return "" }))
	// Output: [month_3] <nil>
}
