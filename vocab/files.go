package vocab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"casebook/format/source"
)

// loaders lists the published formats. The first that recognises the start of
// a file reads it, and a file that none recognises is a term table.
var loaders = []struct {
	recognizes func(head []byte) bool
	load       func(*Builder, *source.File) error
}{
	{isOBO, (*Builder).addOBO},
	{isMRCONSO, (*Builder).addUMLS},
	{isTranslations, (*Builder).addTranslations},
}

// AddFile adds a user's vocabulary file, which may be gzipped: OBO, UMLS
// MRCONSO, babelon translations or a term table. Encoding, empty for UTF-8,
// is that of a term table; the published formats are UTF-8 by definition.
func (b *Builder) AddFile(path, encoding string) error {
	published := false
	err := withFile(path, "", func(file *source.File) error {
		head, _ := file.Peek(file.Size()) // the loader meets any error again
		for _, loader := range loaders {
			if published = loader.recognizes(head); !published {
				continue
			}
			err := loader.load(b, file)
			if errors.Is(err, source.ErrEncoding) {
				return errors.New("not valid UTF-8, which this format must be; save it as UTF-8")
			}
			return err
		}
		return nil
	})
	if !published && err == nil {
		err = withFile(path, encoding, b.addTable)
	}
	return cmp.Or(err, b.err)
}

// pattern compiles an expression when it is first used, which most commands never do.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// withFile opens a file for read, and adds the place to its error.
func withFile(path, encoding string, read func(*source.File) error) error {
	file, err := source.Open(path, source.Options{Encoding: encoding})
	if err != nil {
		return fmt.Errorf("load vocabulary: %w", err)
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", file.Where(), err)
	}
	return nil
}

// eachLine visits the lines that are not blank, trimmed.
func eachLine(file *source.File, visit func(line string) error) error {
	for {
		raw, err := file.NextLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line := strings.TrimSpace(string(raw))
		if err = source.CheckText(line); err == nil && line != "" {
			err = visit(line)
		}
		if err != nil {
			return err
		}
	}
}

// maxWeakLength is the longest imported term that is taken to need support from its context.
const maxWeakLength = 3

// addImported adds a term of a published vocabulary. These list every sense of
// an abbreviation, so a short term is weak.
func (b *Builder) addImported(entry *entry, lang, term string) {
	if term != "" && utf8.RuneCountInString(term) <= maxWeakLength {
		term += weakMark
	}
	b.addTerm(entry, lang, term)
}

// addLabel adds the preferred English term, which several files can give.
func (b *Builder) addLabel(entry *entry, label string) {
	if entry.name.in(b.text) != label || entry.foreignName {
		b.addImported(entry, "en", label)
	}
}
