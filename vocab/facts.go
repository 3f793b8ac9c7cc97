package vocab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// fact is one entry of a term table's facts column, such as site=lung or chronic.
type fact struct {
	name, value string
}

var readingLevels = map[string]Level{"low": Low, "normal": Normal, "high": High}

func parseFacts(cell string) ([]fact, error) {
	var facts []fact
	for field := range strings.FieldsSeq(cell) {
		name, values, _ := strings.Cut(field, "=")
		for value := range strings.SplitSeq(values, ",") {
			f := fact{name, value}
			if err := f.check(); err != nil {
				return nil, fmt.Errorf("fact %q: %w", field, err)
			}
			facts = append(facts, f)
		}
	}
	return facts, nil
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
	name, digits, found := strings.Cut(f.value, ":")
	if found {
		number, err = strconv.ParseFloat(digits, 64)
	}
	return name, number, err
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

// apply sets a checked fact on its concept.
func (f fact) apply(c *Concept, v *Vocabulary) {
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
	target := v.byID[name]
	if target == nil {
		return
	}
	switch f.name {
	case "site":
		c.Sites = append(c.Sites, target)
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

func (e *Entry) states(name string) bool {
	return slices.ContainsFunc(e.facts, func(f fact) bool { return f.name == name })
}
