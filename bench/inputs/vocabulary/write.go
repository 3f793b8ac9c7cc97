package vocabulary

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/language"

	"casebook/vocab"
)

// write makes a file of a head and each concept's lines.
func (v *Vocabulary) write(path, head string, lines func(out *bufio.Writer, c Concept)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	fmt.Fprint(out, head)
	for i := range v.concepts {
		lines(out, v.Concept(i))
	}
	return errors.Join(out.Flush(), file.Close())
}

// WriteTable writes a tab-separated term table with a row for each concept.
func (v *Vocabulary) WriteTable(path string) error {
	return v.write(path, "id\tkind\tparents\t"+strings.Join(Languages, "\t")+"\n", func(out *bufio.Writer, c Concept) {
		fmt.Fprintf(out, "%s\t%s\t%s", c.ID, c.Kind, strings.Join(c.Parents, ","))
		for _, lang := range Languages {
			var terms []string
			for _, term := range c.Terms {
				if term.Lang == lang {
					terms = append(terms, term.Text)
				}
			}
			fmt.Fprint(out, "\t", strings.Join(terms, "; "))
		}
		fmt.Fprintln(out)
	})
}

// WriteOBO writes an OBO ontology. The format has no languages and no kinds, so every term is an English synonym.
func (v *Vocabulary) WriteOBO(path string) error {
	return v.write(path, "format-version: 1.4\n", func(out *bufio.Writer, c Concept) {
		fmt.Fprintf(out, "\n[Term]\nid: INV:%s\nname: %s\n", c.ID, c.Terms[0].Text)
		for _, term := range c.Terms[1:] {
			fmt.Fprintf(out, "synonym: %q EXACT []\n", term.Text)
		}
		for _, parent := range c.Parents {
			fmt.Fprintf(out, "is_a: INV:%s\n", parent)
		}
	})
}

var semanticTypes = map[vocab.Kind]string{
	vocab.Disease: "T047", vocab.Finding: "T184", vocab.Drug: "T121", vocab.Procedure: "T061",
	vocab.Test: "T059", vocab.Site: "T023", vocab.Organism: "T007", vocab.Device: "T074",
}

// WriteUMLS writes MRCONSO.RRF, MRSTY.RRF and MRREL.RRF into a folder, and returns the path of the first.
func (v *Vocabulary) WriteUMLS(folder string) (string, error) {
	codes := map[string]string{}
	for _, lang := range Languages {
		codes[lang] = strings.ToUpper(language.MustParseBase(lang).ISO3())
	}
	path := filepath.Join(folder, "MRCONSO.RRF")
	return path, errors.Join(
		v.write(path, "", func(out *bufio.Writer, c Concept) {
			for n, term := range c.Terms {
				status, number := "S", fmt.Sprint(c.ID[1:], n)
				if n == 0 {
					status = "P"
				}
				fmt.Fprintf(out, "%s|%s|%s|L%[4]s|PF|S%[4]s|Y|A%[4]s||||INV|PT|%[4]s|%s|0|N||\n", c.ID, codes[term.Lang], status, number, term.Text)
			}
		}),
		v.write(filepath.Join(folder, "MRSTY.RRF"), "", func(out *bufio.Writer, c Concept) {
			fmt.Fprintf(out, "%s|%s|||AT%s||\n", c.ID, semanticTypes[c.Kind], c.ID[1:])
		}),
		v.write(filepath.Join(folder, "MRREL.RRF"), "", func(out *bufio.Writer, c Concept) {
			for _, parent := range c.Parents {
				fmt.Fprintf(out, "%s||CUI|PAR|%s||CUI|inverse_isa|||INV|INV|||N||\n", c.ID, parent)
				fmt.Fprintf(out, "%s||CUI|CHD|%s||CUI|isa|||INV|INV|||N||\n", parent, c.ID)
			}
		}),
	)
}
