package vocab

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// fact is one entry of a term table's facts column, such as site=lung or chronic.
type fact struct {
	name, value string
}

var readingLevels = map[string]Level{"low": Low, "normal": Normal, "high": High}

func splitFacts(cell string) iter.Seq[fact] {
	return func(yield func(fact) bool) {
		for field := range strings.FieldsSeq(cell) {
			name, values, _ := strings.Cut(field, "=")
			for value := range strings.SplitSeq(values, ",") {
				if !yield(fact{name, value}) {
					return
				}
			}
		}
	}
}

func (b *Builder) addFacts(e *entry, facts string) error {
	for f := range splitFacts(facts) {
		if err := f.check(); err != nil {
			return fmt.Errorf("fact %q: %w", f, err)
		}
	}
	if facts != "" {
		b.facts = append(b.facts, cell{e.id, b.keep(facts)})
	}
	return nil
}

func (v *Vocabulary) factsOf(index int32) iter.Seq[fact] {
	return func(yield func(fact) bool) {
		for _, facts := range cellsOf(v.facts, index) {
			for f := range splitFacts(facts.in(v.text)) {
				if !yield(f) {
					return
				}
			}
		}
	}
}

func (f fact) isOfScale() bool {
	return f.name == "unit" || f.name == "range" || f.name == "limits" || f.name == "convert"
}

func (f fact) check() (err error) {
	switch f.name {
	case "chronic", "acute", "diseases", "site", "covers", "implies", "absent", "denies", "former", "unit":
	case "range", "limits":
		_, err = parseInterval(f.value)
	case "low", "normal", "high", "convert", "several":
		_, _, err = f.nameAndNumber()
	default:
		err = fmt.Errorf("unknown fact (have absent, acute, chronic, convert, covers, denies, diseases, former, high, implies, limits, low, normal, range, several, site, unit)")
	}
	return err
}

// nameAndNumber reads a value such as mmol/l:18.016; the number is optional.
func (f fact) nameAndNumber() (name string, number float64, err error) {
	at := strings.LastIndex(f.value, ":")
	if at < 0 {
		return f.value, 0, nil
	}
	number, err = strconv.ParseFloat(f.value[at+1:], 64)
	return f.value[:at], number, err
}

func parseInterval(s string) (interval Interval, err error) {
	low, high, found := strings.Cut(s, "..")
	if !found {
		return interval, fmt.Errorf("write an interval as 3.5..5")
	}
	interval = Unbounded
	if low != "" {
		interval.Min, err = strconv.ParseFloat(low, 64)
	}
	if high != "" && err == nil {
		interval.Max, err = strconv.ParseFloat(high, 64)
	}
	return interval, err
}

// apply sets a checked fact on its concept. Sites are the linker's.
func (f fact) apply(c *Concept, m *maker) {
	name, number, _ := f.nameAndNumber()
	switch f.name {
	case "chronic":
		c.Chronic = true
	case "diseases":
		c.OnlyDiseases = true
	case "unit":
		c.scale().Unit = f.value
	case "range":
		c.scale().Reference, _ = parseInterval(f.value)
	case "limits":
		c.scale().Limits, _ = parseInterval(f.value)
	case "convert":
		c.scale().Factors[name] = number
	}
	index := m.find(name)
	if whole := m.find(f.value); whole != none || f.name != "several" && readingLevels[f.name] == 0 {
		index, number = whole, 0 // an id may have a colon, as MY:2 does
	}
	if index == none || f.isOfScale() {
		return
	}
	switch target := m.concept(index); f.name {
	case "covers":
		c.Covers = target
	case "implies":
		c.Implies = append(c.Implies, target)
	case "absent":
		c.Absent = append(c.Absent, target)
	case "denies":
		c.Denies = append(c.Denies, target)
	case "former":
		c.Former = append(c.Former, target)
	case "several":
		c.Several = &Count{Of: target, AtLeast: int(number)}
	case "low", "normal", "high":
		c.Readings = append(c.Readings, Reading{Test: target, Level: readingLevels[f.name], Beyond: number})
	}
}

func (f fact) String() string {
	if f.value == "" {
		return f.name
	}
	return f.name + "=" + f.value
}

func (c *Concept) scale() *Scale {
	if c.Scale == nil {
		c.Scale = &Scale{Reference: Unbounded, Limits: Unbounded, Factors: map[string]float64{}}
	}
	return c.Scale
}
