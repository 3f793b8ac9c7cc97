package pdf_test

import (
	"fmt"
	"log"

	"casebook/format/pdf"
)

func Example() {
	const file = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 100] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 38>> stream
BT /F 12 Tf 10 50 Td (No fever.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`
	text, _, err := pdf.Text([]byte(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output: No fever.
}
