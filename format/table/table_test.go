package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"casebook/format/source"
)

// read returns the rows under a header that has "id", with each row error as a row of its own.
func read(content string) ([][]string, error) {
	file, err := source.Open(source.Stdin, source.Options{Stdin: strings.NewReader(content)})
	if err != nil {
		return nil, err
	}
	reader, err := NewReader(file, Options{IsHeader: func(h Header) bool { return h.Find("id") >= 0 }})
	var rows [][]string
	for err == nil {
		var row []string
		row, err = reader.Next()
		if _, ofRow := errors.AsType[*RowError](err); ofRow {
			row, err = []string{fmt.Sprint("error on line ", file.Line)}, nil
		}
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		rows = append(rows, row)
	}
	return rows, err
}

func TestTablesAsSaved(t *testing.T) {
	want := [][]string{{"01", `a, "b"; c`}, {"2", "ž"}}
	for name, content := range map[string]string{
		"clean":              "id,text\n01,\"a, \"\"b\"\"; c\"\n2,ž\n",
		"semicolons and BOM": "\ufeffsep=;\r\nID;Text\r\n01;\"a, \"\"b\"\"; c\"\r\n2;ž",
		"unquoted tabs":      "id\ttext\n01\ta, \"b\"; c\n2\tž\n",
		"bars and CR":        "id|text\r01|a, \"b\"; c\r2|ž\r",
		"title, empty rows":  "Export, March\n\n,\n Id ,text\n\n01, \"a, \"\"b\"\"; c\" ,,\n,\nId,text\n2,ž\n\n",
	} {
		if got, err := read(content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestAwkwardRows(t *testing.T) {
	for content, want := range map[string][][]string{
		"id,text\n1,\"a\r\nb\"\n2,c,d\n3,e": {{"1", "a\r\nb"}, {"error on line 4"}, {"3", "e"}},
		"id,text\n1,\"a\n2,\"b\"\n3,c":      {{"error on line 2"}, {"3", "c"}},
		"id,text\n1,a\n2,\"b\n3,c":          {{"1", "a"}, {"error on line 3"}},
		"id,text\n1,\xe9\n2,b":              {{"error on line 2"}, {"2", "b"}},
		"id\ttext\n1\t\"Dizzy\" since noon": {{"1", `"Dizzy" since noon`}},
	} {
		if got, err := read(content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}

func TestWrittenRowsReadBack(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("a1 ,;|\t\"'=+-@\r\né😀")))
	rapid.Check(t, func(t *rapid.T) {
		delimiter := rapid.SampledFrom([]byte(delimiters)).Draw(t, "delimiter")
		want := []string{"7", cell.Draw(t, "a"), cell.Draw(t, "b")}
		content := string(AppendRow(AppendRow(nil, delimiter, "id", "a", "b"), delimiter, want...))
		rows, err := read(content)
		if err != nil || len(rows) != 1 || !slices.Equal([]string{rows[0][0], Unguard(rows[0][1]), Unguard(rows[0][2])}, want) {
			t.Fatalf("%q gives %q, %v", content, rows, err)
		}
		standard := csv.NewReader(strings.NewReader(content))
		standard.Comma = rune(delimiter)
		if records, err := standard.ReadAll(); err != nil || records[1][1] != strings.ReplaceAll(rows[0][1], "\r\n", "\n") {
			t.Fatalf("encoding/csv reads %q as %q, %v", content, records, err)
		}
	})
}

func TestNoFormulaRuns(t *testing.T) {
	for cell, want := range map[string]string{
		"-2.5": "-2.5", "+++": "+++", "+/-": "+/-", "-": "-", "+3": "+3", "9.1 g/dl": "9.1 g/dl", "<5": "<5",
		"=1+1": "'=1+1", "-2+3": "'-2+3", "+A1": "'+A1", "@SUM(A1)": "'@SUM(A1)", " =1": "' =1", "\t=1": "\"'\t=1\"", "a;=1": `"a;=1"`,
	} {
		if got := string(AppendRow(nil, ',', cell)); got != want+"\n" {
			t.Errorf("%q is written as %q, want %q", cell, got, want)
		}
	}
}

func TestParseDate(t *testing.T) {
	for _, c := range []struct {
		cell, order, want string
		err               error
	}{
		{"2024-03-04", "dmy", "2024-03-04", nil},
		{"2024-03", "", "2024-03", nil},
		{"2024/3/4 8:05", "", "2024-03-04T08:05", nil},
		{"20240304", "", "2024-03-04", nil},
		{"4. 3. 2024", "", "2024-03-04", nil},
		{"24/03/2024", "", "2024-03-24", nil},
		{"3/24/2024 12:05:09 AM", "", "2024-03-24T00:05:09", nil},
		{"03/03/2024", "", "2024-03-03", nil},
		{"4-MAR-2024", "", "2024-03-04", nil},
		{"March 4, 2024", "", "2024-03-04", nil},
		{"03/04/2024", "dmy", "2024-04-03", nil},
		{"03/04/24", "mdy", "2024-03-04", nil},
		{"03/04/2024", "", "", ErrAmbiguousDate},
		{"24/03/21", "", "", ErrAmbiguousDate},
		{"24/03/2024", "mdy", "", ErrNotDate},
		{"2024-02-30", "", "", ErrNotDate},
	} {
		if got, err := ParseDate(c.cell, c.order); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q (%s) gives %q, %v", c.cell, c.order, got, err)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add("Title\nid;text\r\n1;\"a\r\n\"\"b\"\r\n")
	f.Add("id\ttext\n1\t\"a\" b\n2\t\"c")
	f.Fuzz(func(t *testing.T, content string) {
		rows, err := read(content)
		for _, row := range rows {
			if err == nil && (allEmpty(row) || source.CheckText(strings.Join(row, ",")) != nil) {
				t.Errorf("got the row %q", row)
			}
		}
	})
}
