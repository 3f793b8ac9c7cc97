package ner

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"casebook/text"
)

// Outside stands in a confusion matrix for tokens that have no label.
const Outside = "O"

// Confusion is a relative confusion matrix over tokens.
type Confusion struct {
	// Labels name the rows (gold) and the columns (predicted); the last is [Outside].
	Labels []string `json:"labels"`
	// Shares gives the share of each row's tokens that got each column's label.
	Shares [][]float64 `json:"shares"`
	// Tokens counts each row.
	Tokens []int `json:"tokens"`
}

// Confusion compares the labels token by token. Where a token has several, those
// that agree count as hits, and each other gold label is shared among the other predicted ones.
func (pairs Pairs) Confusion() *Confusion {
	counts, rows := map[[2]string]float64{}, map[string]int{}
	for _, pair := range pairs {
		tokens := text.Tokenize(nil, pair.Gold.Text)
		labels := make([][2][]string, len(tokens))
		for label, sides := range byLabel(pair.Gold.Entities(), pair.Predicted) {
			rows[label] += 0
			for side, spans := range sides {
				for _, i := range covered(tokens, spans) {
					labels[i][side] = append(labels[i][side], label)
				}
			}
		}
		for _, sides := range labels {
			confuse(sides[0], sides[1], counts, rows)
		}
	}
	c := &Confusion{Labels: slices.DeleteFunc(slices.Sorted(maps.Keys(rows)), func(l string) bool { return l == Outside })}
	c.Labels = append(c.Labels, Outside)
	for _, gold := range c.Labels {
		shares := make([]float64, len(c.Labels))
		for j, predicted := range c.Labels {
			shares[j] = counts[[2]string{gold, predicted}] / float64(max(rows[gold], 1))
		}
		c.Shares, c.Tokens = append(c.Shares, shares), append(c.Tokens, rows[gold])
	}
	return c
}

var onlyOutside = []string{Outside}

func confuse(gold, predicted []string, counts map[[2]string]float64, rows map[string]int) {
	if len(gold) == 0 {
		gold = onlyOutside
	}
	others := slices.DeleteFunc(slices.Clone(predicted), func(l string) bool { return slices.Contains(gold, l) })
	if len(others) == 0 {
		others = onlyOutside
	}
	for _, label := range gold {
		if rows[label]++; slices.Contains(predicted, label) {
			counts[[2]string{label, label}]++
			continue
		}
		for _, other := range others {
			counts[[2]string{label, other}] += 1 / float64(len(others))
		}
	}
}

// SVG draws the matrix as a heat map of percentages.
func (c *Confusion) SVG() []byte {
	const cell, letter = 34, 7
	longest := 0
	for _, label := range c.Labels {
		longest = max(longest, utf8.RuneCountInString(label))
	}
	margin := 40 + letter*longest
	side := margin + cell*len(c.Labels) + 10
	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%[1]d" viewBox="0 0 %[1]d %[1]d" font-family="sans-serif" font-size="12" text-anchor="middle">`, side)
	draw(`<title>Percent of each gold label's tokens that got each predicted label</title><rect width="100%%" height="100%%" fill="white"/>`)
	draw(`<text x="%d" y="18" font-weight="bold">Predicted</text>`, (margin+side)/2)
	draw(`<text transform="translate(18 %d) rotate(-90)" font-weight="bold">Gold</text>`, (margin+side)/2)
	for i, label := range c.Labels {
		middle := margin + cell*i + cell/2 + 4
		draw(`<text x="%d" y="%d" text-anchor="end">%s</text>`, margin-6, middle, html.EscapeString(label))
		draw(`<text transform="translate(%d %d) rotate(-90)" text-anchor="start">%s</text>`, middle, margin-6, html.EscapeString(label))
		for j, share := range c.Shares[i] {
			x, ink := margin+cell*j, "black"
			if share > 0.6 {
				ink = "white"
			}
			draw(`<rect x="%d" y="%d" width="%d" height="%[3]d" fill="#08519c" fill-opacity="%.2f" stroke="#ddd"/>`, x, margin+cell*i, cell, share)
			if share >= 0.005 {
				draw(`<text x="%d" y="%d" fill="%s">%.0f</text>`, x+cell/2, middle, ink, 100*share)
			}
		}
	}
	draw(`</svg>`)
	return []byte(svg.String())
}
