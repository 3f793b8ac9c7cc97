package extract

import (
	"math"
	"strconv"
	"strings"

	"casebook/text"
	"casebook/vocab"
)

// unitAt reads a unit such as "mg/dL", "x10^9/L", "beats per minute" or "g/24 h".
// It returns where the unit ends and its usual spelling.
func (a *Analysis) unitAt(i, limit int) (end int, unit string) {
	end, unit = a.powerOfTen(i, limit)
	if next, atom := a.unitAtom(end, limit); atom != "" {
		end, unit = next, unit+atom
	}
	for {
		per := a.cueAt(end, limit, cuePer)
		at, count := max(per.end, end), ""
		if n, ok := a.integerAt(at); ok && per.found() && at < limit && n > 1 || at < limit && per.found() && strings.HasPrefix(a.Words[at].Fold, "1") && len(a.Words[at].Fold) == 4 {
			at, count = at+1, strings.ReplaceAll(a.Words[at].Fold, ",", ".")
		}
		next, atom := a.unitAtom(at, limit)
		if atom == "" || !per.found() && (unit == "" || atom != "d" || len(a.Words[at].Fold) > 3) {
			return end, unit // only "die" follows without a stroke
		}
		end, unit = next, unit+"/"+count+atom
	}
}

// unitAtom reads one unit with its exponent.
func (a *Analysis) unitAtom(i, limit int) (end int, atom string) {
	m := a.cueAt(i, limit, cueUnit)
	if !m.found() || a.namesTestAt(i, m.end, limit) {
		return i, ""
	}
	end, atom = m.end, m.value
	if atom == "" {
		atom = a.Words[i].Fold
	}
	if end < limit && (atom == "m" || atom == "cm" || atom == "mm") {
		at := end
		if a.Words[at].symbol == '^' && at+1 < limit {
			at++
		}
		afterStroke := a.symbolAt(i-1) == '/' && !a.cueAt(at+1, limit, cueUnit).found()
		if power := a.Words[at].Fold; (power == "2" || power == "3") && (a.glued(at) || afterStroke) {
			return at + 1, atom + power
		}
	}
	return end, atom
}

// namesTestAt reports whether what looks like a unit is the name of the next test, as in "Na 140 K 4".
func (a *Analysis) namesTestAt(i, end, limit int) bool {
	t := a.termAt(i)
	if t == nil || t.From != i || a.symbolAt(i-1) == '/' {
		return false
	}
	if t.To > end {
		return a.Tokens[t.To-1].Kind == text.Word && a.symbolAt(end) != '/' && t.quantitative() != nil && a.Words[end].is&cueUnit == 0
	}
	next := a.skip(end, limit, cueLink)
	if t.quantitative() == nil || next >= limit || next > end+1 || a.Tokens[next].Kind != text.Number {
		return false
	}
	afterRatio := a.symbolAt(i-2) == '/' && a.Tokens[i-1].Kind == text.Number
	return a.Words[i].initial && !a.glued(i) || len(a.Words[i].Fold) > 1 && (afterRatio || a.glued(next) && len(a.Words[next].Fold) > 1)
}

// powerOfTen reads "x10^9", "× 10³", "10*3" or "x109" before a stroke.
func (a *Analysis) powerOfTen(i, limit int) (end int, unit string) {
	at := i
	if at < limit && (a.Words[at].Fold == "x" || a.Words[at].symbol == '*' || a.Words[at].Fold == "·") {
		at++
	}
	if at >= limit || a.Tokens[at].Kind != text.Number || !strings.HasPrefix(a.Words[at].Fold, "10") {
		return i, ""
	}
	power, next := a.Words[at].Fold[2:], at+1
	if power == "" {
		if s := a.symbolAt(next); s == '^' || s == '*' || next < limit && a.Words[next].Fold == "e" && a.glued(next) {
			next++
		}
		for ; next < limit && len(power) < 2 && (power == "" || a.glued(next)) && isDigits(a.Words[next].Fold); next++ {
			power += a.Words[next].Fold
		}
	} else if at == i {
		return i, ""
	}
	if power == "00" {
		power = "3"
	}
	if power != "3" && power != "6" && power != "9" && power != "12" && power != "4" && power != "5" {
		return i, ""
	}
	return next, "10^" + power
}

func isDigits(s string) bool {
	return s != "" && strings.IndexFunc(s, func(r rune) bool { return r < '0' || r > '9' }) < 0
}

// baseUnit is a multiple of one of the units that others convert through.
type baseUnit struct {
	base   string
	factor float64
}

var (
	metricPrefixes = map[byte]float64{'k': 1e3, 'd': 1e-1, 'c': 1e-2, 'm': 1e-3, 'u': 1e-6, 'n': 1e-9, 'p': 1e-12, 'f': 1e-15}
	baseUnits      = map[string]baseUnit{
		"": {"", 1}, "cell": {"", 1}, "beat": {"", 1}, "breath": {"", 1},
		"g": {"g", 1}, "l": {"l", 1}, "m": {"m", 1}, "mol": {"mol", 1}, "eq": {"eq", 1}, "u": {"u", 1}, "iu": {"u", 1},
		"kat": {"u", 6e7}, "osm": {"osm", 1}, "mm3": {"l", 1e-6}, "cm3": {"l", 1e-3},
		"lb": {"g", 453.59237}, "in": {"m", 0.0254}, "mmhg": {"pa", 133.322387}, "pa": {"pa", 1},
		"s": {"s", 1}, "min": {"s", 60}, "h": {"s", 3600}, "d": {"s", 86400}, "24h": {"s", 86400},
		"wk": {"s", 604800}, "mo": {"s", 2629800}, "yr": {"s", 31557600},
	}
)

// dimension reduces a unit to base units and a factor.
func dimension(unit string) (reduced baseUnit) {
	reduced.factor = 1
	for n, atom := range strings.Split(unit, "/") {
		part := atomDimension(atom)
		if n > 0 {
			part = baseUnit{"/" + part.base, 1 / part.factor}
		}
		reduced = baseUnit{reduced.base + part.base, reduced.factor * part.factor}
	}
	return reduced
}

func atomDimension(atom string) baseUnit {
	if power, ok := strings.CutPrefix(atom, "10^"); ok {
		rest := strings.TrimLeft(power, "0123456789")
		n, _ := strconv.Atoi(power[:len(power)-len(rest)])
		unit := atomDimension(rest)
		return baseUnit{unit.base, unit.factor * math.Pow10(n)}
	}
	if unit, ok := baseUnits[atom]; ok {
		return unit
	}
	if unit, ok := baseUnits[atom[1:]]; ok && unit.base != "" && metricPrefixes[atom[0]] != 0 {
		return baseUnit{unit.base, unit.factor * metricPrefixes[atom[0]]}
	}
	return baseUnit{atom, 1}
}

// Convert turns a value from one unit into another, both spelled as
// [Quantity.UnitName] is. The test's scale, which may be nil, knows the
// conversions that depend on the substance.
func Convert(x float64, from, to string, scale *vocab.Scale) (float64, bool) {
	switch {
	case from == to, from == "°" && (to == "°c" || to == "°f") && (x < 50) == (to == "°c"):
		return x, true
	case to == "°c" && (from == "°f" || from == "°"):
		return (x - 32) / 1.8, true
	case to == "°f" && (from == "°c" || from == "°"):
		return x*1.8 + 32, true
	}
	source, target := dimension(from), dimension(to)
	if source.base != target.base {
		source, target = inScaleUnit(source, scale), inScaleUnit(target, scale)
	}
	return x * source.factor / target.factor, source.base == target.base
}

func inScaleUnit(unit baseUnit, scale *vocab.Scale) baseUnit {
	if scale == nil {
		return unit
	}
	own, chosen, converted := dimension(scale.Unit), "", unit
	for name, factor := range scale.Factors {
		if via := dimension(name); via.base == unit.base && unit.base != own.base && (chosen == "" || name < chosen) {
			chosen, converted = name, baseUnit{own.base, unit.factor / via.factor * factor * own.factor}
		}
	}
	return converted
}

// UnitName returns the usual spelling of a label that is a unit, and "" otherwise.
func (a *Analysis) UnitName(r Range) string {
	if end, unit := a.unitAt(r.From, r.To); end == r.To {
		return unit
	}
	return ""
}
