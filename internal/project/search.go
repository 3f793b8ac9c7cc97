package project

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/text"
)

const (
	// A longer word is indexed by its start, and a note by this many different words: PostgreSQL bounds both.
	longestWord, mostWords = 24, 30000
	// shortestStem keeps a search for "a" from gathering half the index.
	shortestStem = 4
)

func searchWords(s string) []string {
	words := strings.FieldsFunc(text.Fold(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		if len(word) > longestWord {
			words[i] = strings.ToValidUTF8(word[:longestWord], "")
		}
	}
	return words
}

// indexedWords returns the different words by which a note is found.
func indexedWords(id, patient, body string) string {
	words, seen := []string{}, make(map[string]bool, min(len(body)/8, mostWords))
	for _, word := range searchWords(id + " " + patient + " " + body) {
		if !seen[word] && len(words) < mostWords {
			words, seen[word] = append(words, word), true
		}
	}
	return strings.Join(words, " ")
}

// searchFor lets only the last word match longer ones, since each that does reads all its matches at once.
func (d *dialect) searchFor(words []string) string {
	query := strings.Join(words, d.and)
	if utf8.RuneCountInString(words[len(words)-1]) >= shortestStem {
		query += d.prefix
	}
	return query
}

// Found is a note in a list, with the text around the first word that was searched for.
type Found struct {
	Note
	Excerpt string `json:"excerpt"`
}

// Search returns the page of notes after a number that have all the words of the query in
// their text, id or patient, whatever their case and accents. The last word also matches longer
// ones if it has four letters or more. An empty query lists all. The history records what was shown.
func (s *Store) Search(ctx context.Context, who, query string, onlyChosen bool, after int64) ([]Found, error) {
	words, scope := searchWords(query), Uploaded
	if len(words) > 20 {
		return nil, Invalidf("search for at most 20 words at a time")
	}
	if onlyChosen {
		scope = Chosen
	}
	q := s.read(ctx)
	var numbers []int64
	var err error
	if len(words) > 0 {
		numbers, err = all(q, itself[int64], fmt.Sprintf(`SELECT words.rowid FROM words CROSS JOIN notes
			WHERE notes.number = words.rowid AND %s AND words.rowid > $2 AND %s ORDER BY words.rowid LIMIT %d`, s.matchWords, scope, PageSize), s.searchFor(words), after)
	} else if strings.TrimSpace(query) == "" {
		numbers, err = all(q, itself[int64], fmt.Sprintf(`SELECT number FROM notes WHERE number > $1 AND %s ORDER BY number LIMIT %d`, scope, PageSize), after)
	}
	if err != nil {
		return nil, err
	}
	texts, err := q.numbered(numbers)
	if err != nil || len(texts) == 0 {
		return []Found{}, err
	}
	found := make([]Found, len(texts))
	for i, t := range texts {
		found[i] = Found{t.Note, excerpt(t.Doc.Text, words)}
	}
	return found, s.Log(ctx, who, "list notes", Detail{"notes": numbers})
}

func excerpt(body string, words []string) string {
	const before, length = 5, 20
	var fields []string
	hit := len(words) == 0
	for field := range strings.FieldsSeq(body) {
		if fields = append(fields, field); !hit {
			hit = strings.Contains(text.Fold(field), words[0])
			fields = fields[max(0, len(fields)-before-1):]
		} else if len(fields) == length {
			break
		}
	}
	if !hit {
		return excerpt(body, nil)
	}
	joined := strings.Join(fields, " ")
	return strings.ToValidUTF8(joined[:min(len(joined), 300)], "")
}
