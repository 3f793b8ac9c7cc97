package vocab

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/format/source"
	"casebook/format/table"
)

// suklColumns are those of the open data of the Czech State Institute for Drug
// Control: products and sales (LEK-13, DIS-13), substances, and ATC codes. An absent one is -1.
type suklColumns struct{ product, substance, atc, name, latin, english int }

func findSUKLColumns(h table.Header) suklColumns {
	return suklColumns{
		product: h.Find("KOD_SUKL"), substance: h.Find("KOD_LATKY"), atc: h.Find("ATC7", "ATC_WHO", "ATC"),
		name: h.Find("NAZEV_PRIPRAVKU", "NAZEV"), latin: h.Find("NAZEV_INN"), english: h.Find("NAZEV_EN"),
	}
}

var suklOptions = table.Options{IsHeader: func(h table.Header) bool {
	c := findSUKLColumns(h)
	// ATC7 is enough to know a sales report whose accented headers were read in the wrong encoding.
	return c.name >= 0 && max(c.product, c.substance, c.atc) >= 0 || h.Find("ATC7") >= 0
}}

func isSUKL(head []byte) bool { return table.HasHeader(head, suklOptions) }

// substanceCode is the length of an ATC code of one substance. Shorter ones name groups, which notes do not.
const substanceCode = 7

func (b *Builder) addSUKL(file *source.File) error {
	rows, err := table.NewReader(file, suklOptions)
	if err != nil {
		return err
	}
	c, known := findSUKLColumns(rows.Header), map[string]bool{}
	if c.name < 0 {
		return source.ErrEncoding
	}
	drug := func(id string) *entry {
		entry := b.entry(id)
		entry.kind = Drug
		return entry
	}
	return rows.Each(func(row []string) error {
		name, atc := table.Cell(row, c.name), table.Cell(row, c.atc)
		var entry *entry
		switch {
		case c.product >= 0:
			for _, term := range productNames(name) {
				// A product comes in many packs, and goes by the code of its substance.
				if !known[term] {
					known[term] = true
					id := "ATC:" + atc
					if len(atc) != substanceCode {
						id = "SUKL:" + table.Cell(row, c.product)
					}
					if len(term) <= maxWeakLength {
						term = strings.ToUpper(term) // as ACC is written
					}
					b.addTerm(drug(id), "cs", term)
				}
			}
			return nil
		case c.substance >= 0:
			entry = drug("SUKL-substance:" + table.Cell(row, c.substance))
		case len(atc) == substanceCode:
			entry = drug("ATC:" + atc)
		default:
			return nil
		}
		b.addLabel(entry, strings.ToLower(table.Cell(row, c.english)))
		b.addImported(entry, "cs", strings.ToLower(name))
		b.addImported(entry, "cs", strings.ToLower(table.Cell(row, c.latin)))
		return nil
	})
}

// productNames returns a registered name and, if that starts with a brand or a
// substance, this first word: notes say Betaloc for BETALOC ZOK. They are in
// lower case, since capitals would make them abbreviations.
func productNames(name string) []string {
	words := strings.Fields(strings.ToLower(strings.Trim(name, `"`)))
	if len(words) == 0 {
		return nil
	}
	names := []string{strings.Join(words, " ")}
	if maker := slices.IndexFunc(words, func(w string) bool { return strings.HasSuffix(w, ".") }); maker > 1 {
		names = append(names, strings.Join(words[:maker], " ")) // CHLORID SODNÝ B. BRAUN
	}
	// Accents mark a Czech word, as in ŽALUDEČNÍ ČAJOVÁ SMĚS, since brands have none.
	isForeign := func(r rune) bool { return r >= utf8.RuneSelf || !unicode.IsLetter(r) && r != '-' && r != '/' }
	if first := words[0]; len(words) > 1 && len(first) > 2 && !strings.ContainsFunc(first, isForeign) && !isTableWord("common", first) {
		names = append(names, strings.TrimSuffix(first, "-"))
	}
	return names
}
