package field

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// PlainText turns a label that may hold HTML into one line of text.
func PlainText(label string) string {
	if strings.ContainsAny(label, "<&") {
		label = HTMLText(label)
	}
	return strings.Join(strings.Fields(label), " ")
}

// HTMLText gives the text that a browser would show, with a line for each
// block. What only looks like a tag, as in "<LOD" and "a<b", is text.
func HTMLText(markup string) string {
	tokens := html.NewTokenizer(strings.NewReader(markup))
	var out []byte
	hidden, preformatted := false, false
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			return strings.TrimSpace(string(out) + html.UnescapeString(raw))
		case html.TextToken:
			if preformatted {
				out = append(out, tokens.Text()...)
			} else if !hidden {
				out = appendCollapsed(out, tokens.Text())
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			switch tag := atom.Lookup(name); tag {
			case 0:
				if !strings.Contains(string(name), ":") { // Word leaves tags such as <o:p>
					out = append(out, raw...)
				}
			case atom.Script, atom.Style, atom.Title:
				hidden = kind == html.StartTagToken
			case atom.Td, atom.Th:
				if kind == html.StartTagToken && len(out) > 0 && out[len(out)-1] != '\n' {
					out = append(out, '\t')
				}
			case atom.Sup:
				if kind == html.StartTagToken && len(out) > 0 && out[len(out)-1]-'0' < 10 {
					out = append(out, '^') // 10^9 is not 109
				}
			case atom.Br:
				out = append(out, '\n')
			case atom.P, atom.Div, atom.Li, atom.Tr, atom.Dt, atom.Hr, atom.Pre, atom.Table, atom.Section, atom.Blockquote,
				atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
				preformatted = tag == atom.Pre && kind == html.StartTagToken
				if len(out) > 0 && out[len(out)-1] != '\n' {
					out = append(out, '\n')
				}
			}
		}
	}
}

func appendCollapsed(out, text []byte) []byte {
	isSpace := func(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
	for _, c := range text {
		if !isSpace(c) {
			out = append(out, c)
		} else if len(out) > 0 && !isSpace(out[len(out)-1]) {
			out = append(out, ' ')
		}
	}
	return out
}
