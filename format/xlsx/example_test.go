package xlsx_test

import (
	"bytes"
	"fmt"
	"log"

	"casebook/format/xlsx"
)

func Example() {
	sheet := &xlsx.Sheet{Name: "Notes"}
	defer sheet.Close()
	if err := sheet.Add("007", "No fever."); err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := xlsx.Write(&file, sheet); err != nil {
		log.Fatal(err)
	}
	workbook, err := xlsx.Open(file.Bytes())
	if err == nil {
		err = workbook.NextSheet()
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(workbook.Next())
	// Output: [007 No fever.] <nil>
}
