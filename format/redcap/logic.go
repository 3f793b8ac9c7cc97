package redcap

import (
	"regexp"
	"slices"
	"strings"

	"casebook"
	"casebook/format/field"
)

// maxNesting bounds the brackets of a condition that is evaluated.
const maxNesting = 100

var (
	logicComment = regexp.MustCompile(`(?m)^\s*(#|//).*$`)
	logicToken   = regexp.MustCompile(`(\[[^\[\]]*\])+|"[^"]*"|'[^']*'|<>|[<>!=]=|&&|\|\||-?[\w.]+|\S`)
	reference    = regexp.MustCompile(`^(?:\[([\w-]+)\])?\[([^\[\]()]+)(?:\(([^()]+)\))?\]$`)
	bareNumber   = regexp.MustCompile(`^-?\d*\.?\d+$`)
	operators    = map[string]string{"=": "=", "==": "=", "<>": "!=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
	mirrored     = strings.NewReplacer("<", ">", ">", "<")
	smartNames   = map[string]string{"event-name": casebook.CurrentEvent, "current-instance": casebook.CurrentInstance}
)

// ParseLogic turns branching logic into a condition, or nil if there is none.
// A part that is more than a comparison of a known item with a constant is kept as an Expression.
func ParseLogic(logic string, items map[string]*casebook.Item) *casebook.Condition {
	if strings.ContainsAny(logic, "#/") {
		logic = logicComment.ReplaceAllString(logic, "")
	}
	p := logicParser{logic, items}
	tokens := logicToken.FindAllStringIndex(logic, -1)
	if len(tokens) == 0 {
		return nil
	}
	condition := p.parse(tokens, 0)
	return &condition
}

type logicParser struct {
	logic string
	items map[string]*casebook.Item
}

func (p logicParser) text(token []int) string { return p.logic[token[0]:token[1]] }

func (p logicParser) parse(tokens [][]int, depth int) casebook.Condition {
	unread := casebook.Condition{Expression: p.logic[tokens[0][0]:tokens[len(tokens)-1][1]]}
	if depth > maxNesting {
		return unread
	}
	for _, words := range [][2]string{{"or", "||"}, {"and", "&&"}} {
		parts := p.split(tokens, words)
		if parts == nil {
			return unread
		}
		if len(parts) > 1 {
			conditions := make([]casebook.Condition, len(parts))
			for i, part := range parts {
				conditions[i] = p.parse(part, depth+1)
			}
			return *field.Join(conditions, words[0] == "or")
		}
	}
	switch first := strings.ToLower(p.text(tokens[0])); {
	case p.enclosed(tokens):
		return p.parse(tokens[1:len(tokens)-1], depth+1)
	case (first == "not" || first == "!") && p.enclosed(tokens[1:]):
		inner := p.parse(tokens[1:], depth+1)
		return casebook.Condition{Not: &inner}
	case len(tokens) == 3:
		left, op, right := p.text(tokens[0]), operators[p.text(tokens[1])], p.text(tokens[2])
		if left[0] != '[' {
			left, op, right = right, mirrored.Replace(op), left
		}
		if condition, ok := p.compare(left, op, right); ok {
			return condition
		}
	}
	return unread
}

// split cuts tokens at the words outside brackets. It returns nil if a part is empty or the brackets do not match.
func (p logicParser) split(tokens [][]int, words [2]string) (parts [][][]int) {
	open, start := 0, 0
	for i, token := range tokens {
		switch text := p.text(token); {
		case text == "(":
			open++
		case text == ")":
			if open--; open < 0 {
				return nil
			}
		case open == 0 && (strings.EqualFold(text, words[0]) || text == words[1]):
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if parts = append(parts, tokens[start:]); open != 0 || slices.ContainsFunc(parts, func(part [][]int) bool { return len(part) == 0 }) {
		return nil
	}
	return parts
}

// enclosed reports whether one pair of brackets holds all of the tokens, and there are some.
func (p logicParser) enclosed(tokens [][]int) bool {
	open := 0
	for i, token := range tokens {
		switch p.text(token) {
		case "(":
			open++
		case ")":
			open--
		}
		if open <= 0 {
			return i == len(tokens)-1 && i > 1
		}
	}
	return false
}

func (p logicParser) compare(variable, op, constant string) (c casebook.Condition, ok bool) {
	m := reference.FindStringSubmatch(variable)
	if quoted := len(constant) > 1 && strings.IndexByte(`"'`, constant[0]) >= 0; quoted {
		constant = constant[1 : len(constant)-1]
	} else if !bareNumber.MatchString(constant) {
		return c, false
	}
	if m == nil || op == "" || m[1] != "event-name" && strings.Contains(m[1], "-") || p.items[m[1]] != nil && p.items[m[2]] == nil {
		return c, false
	}
	c = casebook.Condition{Item: m[2], Op: op, Value: constant, Event: strings.TrimPrefix(m[1], "event-name")}
	if smart := smartNames[m[2]]; smart != "" {
		c.Item = smart
		return c, m[1] == "" && m[3] == ""
	}
	item := p.items[c.Item]
	if item == nil {
		item = p.items[strings.ToLower(c.Item)]
	}
	if item == nil || (item.Type == casebook.MultiChoice) != (m[3] != "") {
		return c, false
	}
	c.Item, c.Value = item.ID, field.Value(item, constant)
	holds := op == "="
	switch {
	case m[3] != "":
		if op != "=" && op != "!=" || constant != "0" && constant != "1" {
			return c, false
		}
		c.Op, c.Value, holds = "=", m[3], holds == (constant == "1")
	case constant == "" && (op == "=" || op == "!="):
		c.Op, holds = "answered", !holds
	default:
		// Yes and no have no order, whatever their codes.
		return c, constant != "" && (!field.IsYesNo(item) || op == "=" || op == "!=")
	}
	if !holds {
		return casebook.Condition{Not: new(c)}, true
	}
	return c, true
}

// Logic writes a condition as branching logic.
func (l *Layout) Logic(c *casebook.Condition) string {
	join := func(parts []casebook.Condition, word string) string {
		texts := make([]string, len(parts))
		for i := range parts {
			if texts[i] = l.Logic(&parts[i]); len(parts[i].All)+len(parts[i].Any) > 0 {
				texts[i] = "(" + texts[i] + ")"
			}
		}
		return strings.Join(texts, word)
	}
	switch {
	case c == nil:
		return ""
	case c.Expression != "":
		return c.Expression
	case len(c.All) > 0:
		return join(c.All, " and ")
	case len(c.Any) > 0:
		return join(c.Any, " or ")
	case c.Not != nil:
		return l.Logic(l.negated(c.Not))
	}
	return l.comparison(c)
}

// negated pushes a negation down to the comparisons, since branching logic has no "not" in every version.
func (l *Layout) negated(c *casebook.Condition) *casebook.Condition {
	each := func(parts []casebook.Condition) []casebook.Condition {
		out := make([]casebook.Condition, len(parts))
		for i := range parts {
			out[i] = *l.negated(&parts[i])
		}
		return out
	}
	switch {
	case c.Expression != "":
		return &casebook.Condition{Expression: "not(" + c.Expression + ")"}
	case c.Not != nil:
		return c.Not
	case c.Item == "":
		return &casebook.Condition{All: each(c.Any), Any: each(c.All)}
	}
	opposite := *c
	opposite.Op = map[string]string{"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "answered": "unanswered"}[c.Op]
	return &opposite
}

func (l *Layout) comparison(c *casebook.Condition) string {
	item, name, op, value := l.items[c.Item], l.name(c.Item), strings.Replace(c.Op, "!=", "<>", 1), c.Value
	event := ""
	if c.Event != "" {
		event = "[" + c.Event + "]"
	}
	if item != nil && item.Type == casebook.MultiChoice {
		state, word, options := "1", " or ", []casebook.Option{{Code: value}}
		if c.Op == "!=" || c.Op == "unanswered" {
			state, word = "0", " and "
		}
		if strings.HasSuffix(c.Op, "answered") {
			options = item.Options
		}
		tests := make([]string, len(options))
		for i, option := range options {
			tests[i] = event + "[" + name + "(" + l.code(item, option.Code) + `)] = "` + state + `"`
		}
		if len(tests) == 1 {
			return tests[0]
		}
		return "(" + strings.Join(tests, word) + ")"
	}
	switch {
	case op == "answered":
		op, value = "<>", ""
	case op == "unanswered":
		op, value = "=", ""
	case item != nil:
		value = l.code(item, value)
	}
	quote := `"`
	if op != "=" && op != "<>" && bareNumber.MatchString(value) {
		quote = ""
	} else if strings.Contains(value, quote) {
		quote = "'"
	}
	return event + "[" + name + "] " + op + " " + quote + value + quote
}
