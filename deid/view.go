package deid

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"casebook/text"
)

// view is a text as a reader would see it: without what exports and word
// processors leave inside a name or number, or between it and its label.
type view struct {
	text string
	back edits // from the view to the original
}

// original moves findings from the view to the text behind it.
func (v view) original(found []finding) []finding {
	for i := 0; i < len(found) && v.back != nil; i++ {
		found[i].Start, found[i].End = v.back.move(found[i].Start, found[i].End)
	}
	return found
}

func (l *lexicon) view(s string) view {
	var out strings.Builder
	var back edits
	done := 0
	for i := 0; i < len(s); i++ {
		if c := s[i]; 'a' <= c && c <= 'z' || c == ' ' {
			continue
		}
		start, end, seen := l.obstacle(s, i)
		if end == 0 || start < done {
			continue
		}
		out.WriteString(s[done:start])
		back = append(back, edit{out.Len(), out.Len() + len(seen), start, end})
		out.WriteString(seen)
		done, i = end, max(i, end-1)
	}
	if back == nil {
		return view{text: s}
	}
	return view{out.String() + s[done:], back}
}

// longestObstacle bounds each look around, so that time stays linear.
const longestObstacle = 40

var (
	entity     = regexp.MustCompile(`^&#?\w{2,8};`)
	blockTag   = regexp.MustCompile(`^(?i:</?(?:br|p|div|tr|li)\b[^<>]*>|\\\.br\\|(?:\\r)?\\n)`)
	cellTag    = regexp.MustCompile(`^(?i:</t[dh]>|\\t)`)
	inlineTag  = regexp.MustCompile(`^(?i:</?(?:b|i|u|em|strong|span|t[dh])>)`)
	leader     = regexp.MustCompile(`^(?:\.{4,}|…{2,}|(?:\. ){4,}|_{3,})`)
	spelled    = regexp.MustCompile(`^\pZ?[\[(](?i:(at)|dot)[\])]\pZ?`)
	host       = regexp.MustCompile(`^[\w-]+(?:\.\w|\pZ?[\[(](?i:dot))`)
	dateBefore = regexp.MustCompile(`(?:^|\D)(?:\d\d?[./-]\d\d?[./-](?:19|20)\d\d|\d{4}-\d\d-\d\d)$`)
)

// obstacle returns the range of what hides a word at byte i, and what a reader sees there. Its end is zero if there is none.
func (l *lexicon) obstacle(s string, i int) (start, end int, seen string) {
	ahead := s[i:min(len(s), i+longestObstacle)]
	r, size := utf8.DecodeRuneInString(ahead)
	before, _ := utf8.DecodeLastRuneInString(s[:i])
	after, _ := utf8.DecodeRuneInString(ahead[size:])
	switch {
	case unicode.IsUpper(r):
		if unicode.IsLetter(before) && l.isSeam(s, i) {
			return i, i, " "
		}
		if unicode.IsLetter(before) || !unicode.IsSpace(after) {
			break
		}
		if letters, length := spacedOut(ahead); length > 0 {
			return i, i + length, letters
		}
	case r == '&':
		if m := entity.FindString(ahead); m != "" {
			return i, i + len(m), html.UnescapeString(m)
		}
	case r == '<' || r == '\\':
		return tagAt(ahead, i)
	case r == '_' && after == '_' || r == '…' || r == '.' && (after == '.' || strings.HasPrefix(ahead, ". . ")):
		if m := leader.FindString(s[i:]); m != "" {
			return i, i + len(m), "\t" // the line that leads from a form's label to its value
		}
	case (r == '[' || r == '(') && (after|0x20 == 'a' || after|0x20 == 'd'):
		return spelledSign(s, i)
	case r == '^' && unicode.IsLetter(before) && unicode.IsLetter(after): // HL7 writes SMITH^JOHN
		return i, i + 1, " "
	case r == ',' && unicode.IsDigit(after) && endsInDate(s[:i]):
		return i, i, " "
	case r == ':' && i > 2 && unicode.IsDigit(after) && isDigit(s[i-2]) && endsInDate(s[:i-2]):
		return i - 2, i - 2, " "
	case r < utf8.RuneSelf:
	case unicode.Is(unicode.Cf, r):
		if unicode.IsLower(before) && unicode.IsUpper(after) {
			return i, i + size, " "
		}
		return i, i + size, ""
	case unicode.IsDigit(r):
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return i, i + size, string('0' + (r-zero)%10)
	}
	return 0, 0, ""
}

func tagAt(ahead string, i int) (start, end int, seen string) {
	for k, tag := range []*regexp.Regexp{blockTag, cellTag, inlineTag} {
		if m := tag.FindString(ahead); m != "" {
			return i, i + len(m), "\n\t "[k : k+1]
		}
	}
	return 0, 0, ""
}

// spelledSign reads the "[at]" and "[dot]" that keep an address from robots.
func spelledSign(s string, i int) (start, end int, seen string) {
	if before, size := utf8.DecodeLastRuneInString(s[:i]); unicode.Is(unicode.Zs, before) {
		i -= size
	}
	switch m := spelled.FindStringSubmatch(s[i:min(len(s), i+longestObstacle)]); {
	case m == nil || m[1] != "" && !host.MatchString(s[i+len(m[0]):min(len(s), i+2*longestObstacle)]):
		return 0, 0, ""
	case m[1] != "":
		return i, i + len(m[0]), "@"
	default:
		return i, i + len(m[0]), "."
	}
}

func endsInDate(s string) bool {
	return len(s) >= len("1.1.2000") && isDigit(s[len(s)-1]) && isDigit(s[len(s)-2]) && dateBefore.MatchString(s[max(0, len(s)-11):])
}

// spacedOut joins the letters of "M Ü L L E R", and returns their length as written, or zero.
func spacedOut(s string) (letters string, length int) {
	const fewest = 4
	var room [longestObstacle]text.Token
	count := 0
	for i, token := range text.Tokenize(room[:0], s) {
		if token.Kind != text.Word || shapeOf(token.In(s))&letter == 0 || i > 0 && (token.Gap != text.Space || int(token.Start)-length > len("\u00a0")) {
			break
		}
		count, length = count+1, int(token.End)
	}
	if count < fewest || length < len(s) && isDigit(s[length]) {
		return "", 0
	}
	return strings.Join(strings.Fields(s[:length]), ""), length
}

// isSeam reports whether the capital at byte i starts a word that has run into another, as in "DrAhn" or "NOVÁKJan".
func (l *lexicon) isSeam(s string, i int) bool {
	right := s[i:min(len(s), i+longestObstacle)]
	_, size := utf8.DecodeRuneInString(right)
	second, _ := utf8.DecodeRuneInString(right[size:])
	if last, _ := utf8.DecodeLastRuneInString(s[:i]); unicode.IsUpper(last) && !unicode.IsLower(second) {
		return false
	}
	if end := strings.IndexFunc(right, notLetter); end >= 0 {
		right = right[:end]
	}
	left := s[max(0, i-longestObstacle):i]
	left = left[len(strings.TrimRightFunc(left, unicode.IsLetter)):]
	if len(left) < 2 || len(right) < 3 || !unicode.IsLower(second) && len(right) < 4 || len(right) < 4 && !strings.ContainsFunc(left, unicode.IsLower) || l.words[text.Fold(left+right)] != nil {
		return false
	}
	first, next := l.traits(text.Fold(left)), l.traits(text.Fold(right))
	cued := first&(title|role|nameField) != 0 || first&person != 0 && len(left) > 3 || l.words[text.Fold(left)] != nil && l.words[text.Fold(left)].ends&title != 0
	return first&particle == 0 && (cued || next&(person|place|structural) != 0 && next&foreign == 0 && len(left) > 2)
}
