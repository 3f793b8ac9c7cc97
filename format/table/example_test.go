package table_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/source"
	"casebook/format/table"
)

func Example() {
	file, err := source.Open(source.Stdin, source.Options{Stdin: strings.NewReader("Ward 4, March\nID;Date\n007;24.3.2024\n")})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	rows, err := table.NewReader(file, table.Options{IsHeader: func(h table.Header) bool { return h.Find("id") >= 0 }})
	if err != nil {
		log.Fatal(err)
	}
	row, err := rows.Next()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.ParseDate(table.Cell(row, rows.Header.Find("date")), ""))
	// Output: 2024-03-24 <nil>
}
