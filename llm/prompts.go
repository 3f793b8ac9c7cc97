package llm

import (
	_ "embed"
	"strings"
)

// Prompts is a file of wordings. A line "[name]" opens each, and {slot} marks
// what is filled in. Whatever stands before the first is a comment.
type Prompts string

//go:embed prompts.txt
var ownPrompts Prompts

// Text returns a wording with its slots filled from pairs of name and value.
// Braces in the values stay as they are. A missing wording is a fault of the program.
func (p Prompts) Text(name string, slots ...string) string {
	_, wording, found := strings.Cut(strings.ReplaceAll(string(p), "\r", ""), "\n["+name+"]\n")
	if !found {
		panic("llm: no prompt is named " + name)
	}
	wording, _, _ = strings.Cut(wording, "\n\n[")
	pairs := make([]string, len(slots))
	for i := 0; i+1 < len(slots); i += 2 {
		pairs[i], pairs[i+1] = "{"+slots[i]+"}", slots[i+1]
	}
	return strings.NewReplacer(pairs...).Replace(strings.TrimSpace(wording))
}

// OneLine makes a label safe to list in a prompt and to offer in a schema, where OpenAI allows no quotation marks.
func OneLine(s string) string {
	return strings.Join(strings.Fields(strings.NewReplacer(`"`, "'", `\`, "/").Replace(s)), " ")
}

// Quoted lists names that have passed through [OneLine], as a JSON array.
func Quoted(names []string) string { return `["` + strings.Join(names, `","`) + `"]` }
