// Package docx reads the text of a Word file as it shows with its tracked changes accepted.
package docx

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"casebook/format/source"
)

// maxDepth bounds the nesting of a part's XML.
const maxDepth = 1000

// symbols has a line for each character of a symbol font: the font, the code, and the character in Unicode.
//
//go:embed symbols.tsv
var symbols string

// Text returns the page headers, the body, the notes and the footers. A
// paragraph or a table's row is a line, and tabs separate cells.
func Text(data []byte) (string, error) {
	archive, err := source.OpenOffice(data)
	if err != nil {
		return "", err
	}
	var parts []string
	hasBody := false
	for _, pattern := range []string{"header*", "document*", "footnotes", "endnotes", "footer*"} {
		for _, part := range archive.File {
			if matches, _ := path.Match("word/"+pattern+".xml", part.Name); !matches {
				continue
			}
			text, err := partText(part)
			if err != nil {
				return "", err
			}
			if pattern == "document*" {
				if hasBody = true; text == "" && slices.ContainsFunc(archive.File, isPicture) {
					return "", errors.New("the document has pictures and no text; if they are scans, run OCR on them first")
				}
			}
			if text != "" && !slices.Contains(parts, text) {
				parts = append(parts, text)
			}
		}
	}
	if !hasBody {
		return "", errors.New("not a Word document; save it as .docx")
	}
	return strings.Join(parts, "\n\n"), nil
}

func isPicture(part *zip.File) bool { return strings.Contains(part.Name, "media/") }

func partText(part *zip.File) (string, error) {
	if part.UncompressedSize64 > source.MaxRecord {
		return "", source.ErrTooLarge
	}
	in, err := part.Open()
	if err != nil {
		return "", err
	}
	defer func() { _ = in.Close() }() // nothing was written
	return xmlText(in)
}

// writer follows the elements of one part.
type writer struct {
	out  []byte
	open []string
	// skipping is the depth of the element whose content is left out, or zero.
	skipping int
	// struck and raised describe the current run.
	struck, raised bool
}

func xmlText(in io.Reader) (string, error) {
	var w writer
	decoder := xml.NewDecoder(in)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.TrimSpace(string(w.out)), nil
		} else if err != nil {
			return "", errors.New("the document is damaged; open it in Word and save it again")
		}
		switch token := token.(type) {
		case xml.StartElement:
			if w.open = append(w.open, token.Name.Local); len(w.open) > maxDepth {
				return "", fmt.Errorf("the document is nested deeper than the limit of %d levels", maxDepth)
			}
			if token.Name.Local == "altChunk" {
				return "", errors.New("part of the document is an embedded file; open it in Word and save it again, which converts that")
			}
			if w.skipping == 0 {
				w.start(token)
			}
		case xml.CharData:
			if w.skipping == 0 && !w.struck && len(w.open) > 0 && w.open[len(w.open)-1] == "t" {
				w.text(token)
			}
		case xml.EndElement:
			if w.skipping == 0 {
				w.end(token.Name.Local)
			} else if w.skipping == len(w.open) {
				w.skipping = 0
			}
			w.open = w.open[:len(w.open)-1]
		}
	}
}

func attr(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isOn(element xml.StartElement) bool {
	return !slices.Contains([]string{"0", "false", "off"}, attr(element, "val"))
}

func (w *writer) start(element xml.StartElement) {
	switch element.Name.Local {
	case "del", "moveFrom", "Fallback", "pPr", "rPrChange": // Fallback repeats a text box for old readers
		w.skipping = len(w.open)
	case "r":
		w.struck, w.raised = false, false
	case "strike", "dstrike", "vanish":
		w.struck = w.struck || isOn(element)
	case "vertAlign":
		w.raised = attr(element, "val") == "superscript"
	case "tab", "ptab":
		w.out = append(w.out, '\t')
	case "br", "cr", "txbxContent":
		w.out = append(w.out, '\n')
	case "noBreakHyphen":
		w.out = append(w.out, '-')
	case "checkBox":
		w.out = append(w.out, "☐"...)
	case "default", "checked":
		if slices.Contains(w.open, "checkBox") {
			w.out = bytes.TrimSuffix(bytes.TrimSuffix(w.out, []byte("☐")), []byte("☒"))
			w.out = append(w.out, map[bool]string{false: "☐", true: "☒"}[isOn(element)]...)
		}
	case "sym":
		_, after, found := strings.Cut(symbols, strings.ToLower(attr(element, "font"))+"\t"+strings.ToUpper(attr(element, "char"))+"\t")
		if symbol, _, _ := strings.Cut(after, "\n"); found {
			w.out = append(w.out, strings.TrimSpace(symbol)...)
		} else {
			w.out = append(w.out, "\ufffd"...)
		}
	}
}

func (w *writer) text(text []byte) {
	isDigit := func(c byte) bool { return c-'0' < 10 }
	if w.raised && len(w.out) > 0 && len(text) > 0 && isDigit(w.out[len(w.out)-1]) && isDigit(text[0]) {
		w.out = append(w.out, '^') // 10^9 is not 109
	}
	w.out = append(w.out, text...)
}

func (w *writer) end(name string) {
	switch name {
	case "p":
		w.out = append(w.out, '\n')
	case "tc":
		w.out = append(bytes.TrimSuffix(w.out, []byte("\n")), '\t')
	case "tr":
		w.out = append(bytes.TrimRight(w.out, "\t"), '\n')
	}
}
