package deid

import (
	"cmp"
	"slices"
)

// kind is a class of identifier.
type kind uint8

const (
	kindEmail kind = iota
	kindURL
	kindDate
	kindPhone
	kindID
	kindAge
	kindAddress
	kindInstitution
	kindName
	kindPlace
	kindOther
)

// Labels are those of the spans that mark identifiers. A placeholder is a label in square brackets.
var Labels = []string{"EMAIL", "URL", "DATE", "PHONE", "ID", "AGE", "ADDRESS", "INSTITUTION", "NAME", "PLACE", "OTHER_ID"}

func (k kind) placeholder() string { return "[" + Labels[k] + "]" }

func kindOf(label string) (kind, bool) {
	at := slices.Index(Labels, label)
	return kind(max(at, 0)), at >= 0
}

// finding is an identifier, in bytes.
type finding struct {
	Start, End int
	Kind       kind
}

type rule struct {
	try func(*note, int)
	// A rule is tried only at the start of one of its cues, and at numbers, symbols or capitals if it says so.
	cues                       trait
	numbers, symbols, capitals bool
}

// rules run from the surest to the least sure. Each is tried at every token that is still free.
var rules = [...]rule{
	{try: (*note).segment, cues: segment},
	{try: (*note).webAddress, symbols: true},
	{try: (*note).handle, cues: handleCue},
	{try: (*note).coordinates, numbers: true},
	{try: (*note).cuedNumber, cues: idCue | phoneCue},
	{try: (*note).date, cues: month | birthCue | holiday, numbers: true},
	{try: (*note).age, cues: oldAge, numbers: true},
	{try: (*note).longNumber, numbers: true},
	{try: (*note).street, cues: streetBefore | streetAfter, capitals: true},
	{try: (*note).flat, cues: addressPart},
	{try: (*note).postcode, numbers: true},
	{try: (*note).introducedName, cues: title | nameField},
	{try: (*note).institution, cues: institution | saint, capitals: true},
	{try: (*note).cuedPlace, cues: addressField | placeCue},
	{try: (*note).relative, cues: role},
	{try: (*note).signatures, cues: closing},
	{try: (*note).listedPlace, cues: place, capitals: true},
	{try: (*note).surnameFirst, capitals: true},
	{try: (*note).name, cues: given, capitals: true},
	{try: (*note).likelyPlace, cues: placePreposition | institutionCue},
	{try: (*note).dateline, capitals: true},
	{try: (*note).afterPlace, capitals: true, numbers: true},
	{try: (*note).unknownWord, capitals: true},
	{try: (*note).suspectedName, capitals: true},
	{try: (*note).nickname, symbols: true},
	{try: (*note).besideName, capitals: true},
	{try: (*note).betweenNames, cues: particle},
	{try: (*note).betweenCommas, symbols: true},
	{try: (*note).withinAddress, capitals: true},
	{try: (*note).afterPlace, capitals: true, numbers: true}, // again, for the places since
	{try: (*note).initials, symbols: true},
	{try: (*note).age, numbers: true}, // again, now that names are known
}

// There are no more rules than bits to hold them.
const _ = uint64(1<<len(rules) - 1)

// rulesWhere returns a bit for each rule that passes a test.
func rulesWhere(test func(rule) bool) (bits uint64) {
	for bit, r := range rules {
		if test(r) {
			bits |= 1 << bit
		}
	}
	return bits
}

var (
	atNumbers  = rulesWhere(func(r rule) bool { return r.numbers })
	atSymbols  = rulesWhere(func(r rule) bool { return r.symbols })
	atCapitals = rulesWhere(func(r rule) bool { return r.capitals })
)

// applyRules finds the identifiers that the note shows by itself.
func (n *note) applyRules() {
	type candidate struct {
		at    int32
		rules uint64
	}
	candidates, due := make([]candidate, 0, len(n.facts)/2), uint64(0)
	for i, f := range n.facts {
		bits := uint64(0)
		switch {
		case n.digits(i):
			bits = atNumbers
		case !n.word(i):
			bits = atSymbols
		case f.shape&capital != 0:
			bits = atCapitals
		}
		if bits |= f.rules; bits != 0 {
			candidates, due = append(candidates, candidate{int32(i), bits}), due|bits
		}
	}
	for bit, rule := range rules {
		for k := 0; k < len(candidates) && due&(1<<bit) != 0; k++ {
			if c := candidates[k]; c.rules&(1<<bit) != 0 && n.free(int(c.at)) {
				rule.try(n, int(c.at))
			}
		}
	}
	n.tables()
}

// merge sorts findings and joins those that overlap. The longer one gives the kind, or else the earlier.
func merge(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
	merged := found[:0]
	for _, f := range found {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged = append(merged, f)
			continue
		}
		last := &merged[len(merged)-1]
		if f.End-f.Start > last.End-last.Start {
			last.Kind = f.Kind
		}
		last.End = max(last.End, f.End)
	}
	return merged
}
