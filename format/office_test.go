package format

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"casebook"
)

func wordFile(t tester, body string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	part, err := archive.CreateHeader(&zip.FileHeader{Name: "word/document.xml"})
	check(t, err)
	fmt.Fprintf(part, `<w:document xmlns:w="w"><w:body>%s</w:body></w:document>`, body)
	check(t, archive.Close())
	return out.String()
}

// pdfFile makes a PDF with a page for each content stream.
func pdfFile(pages ...string) string {
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}, ""
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R"+
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>stream\n%s\nendstream", len(page), page))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file := "%PDF-1.4\n"
	for i, object := range objects {
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return file + "trailer<</Root 1 0 R>>\n%%EOF\n"
}

func onlyText(t tester, content, from string) string {
	t.Helper()
	docs, err := readStdin(content, from)
	check(t, err)
	equal(t, len(docs), 1)
	return docs[0].Text
}

const trackedBody = `<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:ins><w:r><w:t>No fe</w:t></w:r></w:ins><w:del><w:r><w:delText>Fe</w:delText></w:r></w:del>` +
	`<w:r><w:t>ver.</w:t></w:r><w:r><w:rPr><w:strike/></w:rPr><w:t>Cough.</w:t></w:r></w:p>` +
	`<w:tbl><w:tr><w:tc><w:p><w:r><w:t>WBC</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>4 x10</w:t></w:r>` +
	`<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>9</w:t></w:r></w:p></w:tc></w:tr></w:tbl>` +
	`<w:p><w:r><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox><w:t>Smoker</w:t></w:r></w:p>`

func TestWord(t *testing.T) {
	equal(t, onlyText(t, wordFile(t, trackedBody), ""), "No fever.\nWBC\t≤4 x10^9\n☒Smoker")
	for content, want := range map[string]string{
		wordFile(t, strings.Repeat("<w:p>", 2000)): "limit of 1000 levels",
		wordFile(t, "<w:p>")[:40]:                  "not a whole",
		"\xd0\xcf\x11\xe0 and so on":               "Office 97",
	} {
		_, err := readStdin(content, "docx")
		failsWith(t, err, want)
	}
}

func TestArchiveThatExpandsTooFar(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: 2 << 30})
	check(t, err)
	check(t, archive.Close())
	for _, from := range []string{"xlsx", "docx"} {
		_, err = readStdin(out.String(), from)
		failsWith(t, err, "limit of 1024 MB")
	}
}

func TestPDF(t *testing.T) {
	const words, picture = `BT /F 12 Tf 50 700 Td (Sin fiebre ni c\341ncer.) Tj 0 -20 Td (Hb 9,1) Tj ET`, "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
	var warning string
	for doc, err := range ReadDocuments([]string{"-"}, ReadOptions{Stdin: strings.NewReader(pdfFile(words, picture)), Warn: func(m string) { warning = m }}) {
		check(t, err)
		equal(t, doc.Text, "Sin fiebre ni cáncer.\nHb 9,1")
	}
	equal(t, warning, "standard input: page(s) 2 are pictures without text and were not read; run OCR on them")
	for content, want := range map[string]string{pdfFile(picture): "OCR", pdfFile(picture + "BT /F 8 Tf (Fax 1/1) Tj ET"): "OCR", "%PDF-1.4 cut": "damaged"} {
		_, err := readStdin(content, "")
		failsWith(t, err, want)
	}
}

func TestNotesInAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{"A1": {"Ward export"}, "A3": {"Note ID", "Date", "Text", "Hb"},
		"A4": {7, time.Date(2024, 4, 3, 0, 0, 0, 0, time.UTC), "No fever.\nPale.", 9.125}, "A6": {"0012", "24.3.2024", "=cough"}} {
		check(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	for cell, format := range map[string]string{"A4": "00000", "B4": "dd/mm/yy", "D4": "0.0"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		check(t, err)
		check(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	data, err := book.WriteToBuffer()
	check(t, err)
	docs, err := readStdin(data.String(), "")
	check(t, err)
	equal(t, docs, []*casebook.Document{{ID: "00007", Text: "No fever.\nPale.", Meta: casebook.Meta{"date": "2024-04-03", "Hb": "9.125"}},
		{ID: "0012", Text: "=cough", Meta: casebook.Meta{"date": "2024-03-24"}}})
}

func TestAnswersInAWorkbookStayText(t *testing.T) {
	book, err := excelize.OpenReader(strings.NewReader(writeSheets(t, "xlsx", visitSheets())))
	check(t, err)
	answers, err := book.GetRows("Answers")
	check(t, err)
	equal(t, answers[1][:5], []string{"007", "no", "yes", "-2.5", "+++"})
	equal(t, answers[2][1], failedCell)
	formula, err := book.GetCellFormula("Answers", "H2")
	check(t, err)
	equal(t, []any{formula, strings.HasPrefix(answers[1][7], "=1+1 <script>")}, []any{"", true})
	evidence, err := book.GetRows("Evidence")
	check(t, err)
	equal(t, evidence[1], []string{"007", "", "", "fever", "fever", "no", "conflict", "0.9", "007", "40", "48", "No fever"})
}

func TestFormInAWorkbook(t *testing.T) {
	written, _ := exported(t, visitForm, "xlsx")
	again, err := parseForm(written, "")
	check(t, err)
	sameItems(t, again, visitForm)
}

func reference(id, contentType, content string) string {
	return fmt.Sprintf(`{"resourceType":"DocumentReference","id":%q,"subject":{"reference":"Patient/007"},"date":"2024-05-01T08:00:00Z",`+
		`"context":{"period":{"start":"2024-03-01"}},"content":[{"attachment":{"contentType":%q,"language":"cs-CZ","data":%q}}]}`,
		id, contentType, base64.StdEncoding.EncodeToString([]byte(content)))
}

func TestDocumentReferences(t *testing.T) {
	resources := []string{reference("a", "text/plain; charset=windows-1250", "\x8e\xe1dn\xfd"), `{"resourceType":"Patient","id":"007"}`,
		reference("b", "text/html", "<style>p{}</style><p>No <b>fever</b>.</p><p>CRP &lt;5</p>"), reference("c", wordType, wordFile(t, "<w:t>Pale</w:t>"))}
	for _, content := range []string{strings.Join(resources, "\n"), `{"entry":[{"resource":` + strings.Join(resources, `},{"resource":`) + `}],"resourceType":"Bundle"}`} {
		docs, err := readStdin(content, "")
		check(t, err)
		equal(t, docs[0], &casebook.Document{ID: "a", Lang: "cs", Text: "Žádný", Meta: casebook.Meta{"patient": "007", "date": "2024-03-01"}})
		equal(t, []string{docs[1].Text, docs[2].Text}, []string{"No fever.\nCRP <5", "Pale"})
	}
	for content, want := range map[string]string{reference("a", "text/plain", ""): "follows no links", reference("a", "image/tiff", "x"): "OCR", resources[1]: "only 1 Patient"} {
		_, err := readStdin(content, "")
		failsWith(t, err, want)
	}
}
