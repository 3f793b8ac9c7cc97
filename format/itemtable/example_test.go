package itemtable_test

import (
	"fmt"
	"log"
	"strings"

	"casebook/format/itemtable"
	"casebook/format/source"
	"casebook/format/table"
)

func Example() {
	file, err := source.Open(source.Stdin, source.Options{Stdin: strings.NewReader("id,label,type,unit\nhb,Haemoglobin,number,g/dl\n")})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	rows, err := table.NewReader(file, table.Options{IsHeader: itemtable.IsHeader})
	if err != nil {
		log.Fatal(err)
	}
	form, err := itemtable.Read(file, rows)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(form.Items[0].Label, form.Items[0].Type, form.Items[0].Unit)
	// Output: Haemoglobin number g/dl
}
