package docx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"log"

	"casebook/format/docx"
)

func Example() {
	var file bytes.Buffer // stands in for a file that Word saved
	archive := zip.NewWriter(&file)
	part, err := archive.Create("word/document.xml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprint(part, `<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><body><p><r><t>No fever.</t></r></p></body></document>`)
	if err := archive.Close(); err != nil {
		log.Fatal(err)
	}

	text, err := docx.Text(file.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output: No fever.
}
