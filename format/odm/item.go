package odm

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"casebook"
	"casebook/format/field"
	"casebook/format/redcap"
)

const (
	// exceptionAttr names the condition under which something is not collected.
	exceptionAttr = "CollectionExceptionConditionOID"
	// logicContext marks a FormalExpression in the syntax of REDCap's branching logic.
	logicContext = "REDCap"
)

// valueTest matches the XPath that says that an item has a value.
var valueTest = regexp.MustCompile(`^[^|\s]*ItemData\[@ItemOID=['"]([^'"]+)['"]\]\[@Value\s*(!?=)\s*['"]([^'"]*)['"]\]$`)

func (s *study) item(def *node) casebook.Item {
	item := casebook.Item{ID: def.attr("OID"), Type: casebook.Text, Note: s.words(def.first("Description"))}
	if name := def.attr("Name"); name != item.ID {
		item.Name = name
	}
	item.Label = cmp.Or(s.words(def.first("Question")), item.Name, item.Note, item.ID)
	switch kind := def.attr("DataType"); {
	case def.first("CodeListRef") != nil:
		field.SetChoice(&item, s.options(def))
	case kind == "boolean":
		item.Type, item.Codes = casebook.YesNo, map[string]string{casebook.Yes: "true", casebook.No: "false"}
	case kind == "integer", kind == "float", kind == "double":
		if item.Type = casebook.Number; kind == "integer" {
			item.Format = kind
		}
		s.readLimits(&item, def)
	case kind == "datetime":
		item.Type, item.Format = casebook.Date, "datetime_ymd"
	case kind == "date", kind == "partialDate", kind == "partialDatetime", kind == "incompleteDate", kind == "incompleteDatetime":
		item.Type = casebook.Date
	case strings.HasSuffix(strings.ToLower(kind), "time") && !strings.HasSuffix(kind, "Datetime"):
		item.Format = "time"
	case strings.HasSuffix(kind, "Binary"):
		item.Skip = casebook.File
	}
	return item
}

func (s *study) codeList(def *node) *node {
	return s.def("CodeList", def.first("CodeListRef").attr("CodeListOID"))
}

func (s *study) options(def *node) (options []casebook.Option) {
	seen := map[string]bool{"": true}
	for _, entry := range append(refs(s.codeList(def), "CodeListItem"), refs(s.codeList(def), "EnumeratedItem")...) {
		if code := entry.attr("CodedValue"); !seen[code] {
			options, seen[code] = append(options, casebook.Option{Code: code, Label: cmp.Or(s.words(entry.first("Decode")), code)}), true
		}
	}
	return options
}

// readLimits takes the item's first unit, and the range checks in that unit.
func (s *study) readLimits(item *casebook.Item, def *node) {
	unitOID := def.first("MeasurementUnitRef").attr("MeasurementUnitOID")
	unit := s.def("MeasurementUnit", unitOID)
	item.Unit = cmp.Or(s.words(unit.first("Symbol")), unit.attr("Name"))
	var limits casebook.Range
	for _, check := range def.all("RangeCheck") {
		limit, err := field.ParseNumber(check.first("CheckValue").content(), '.')
		if err != nil || cmp.Or(check.first("MeasurementUnitRef").attr("MeasurementUnitOID"), unitOID) != unitOID {
			continue
		}
		// inside moves an end that is excluded to the nearest value that is not.
		inside := func(direction float64) *float64 {
			if item.Format == "integer" && limit == math.Trunc(limit) {
				return new(limit + direction)
			}
			return new(math.Nextafter(limit, direction*math.MaxFloat64))
		}
		switch check.attr("Comparator") {
		case "GE":
			limits.Min = &limit
		case "GT":
			limits.Min = inside(1)
		case "LE":
			limits.Max = &limit
		case "LT":
			limits.Max = inside(-1)
		}
	}
	if limits != (casebook.Range{}) {
		item.Range = &limits
	}
}

// when turns the conditions under which an item is not collected into the one under which it is.
func (s *study) when(exceptions []string, items map[string]*casebook.Item, local map[string]string) *casebook.Condition {
	var all []casebook.Condition
	for _, oid := range exceptions {
		if oid == "" {
			continue
		}
		def := s.def("ConditionDef", oid)
		asked := casebook.Condition{Expression: cmp.Or(s.words(def.first("Description")), oid)}
		for _, expression := range def.all("FormalExpression") {
			if m := valueTest.FindStringSubmatch(expression.content()); m != nil && items[cmp.Or(local[m[1]], m[1])] != nil {
				item := items[cmp.Or(local[m[1]], m[1])]
				asked = casebook.Condition{Not: &casebook.Condition{Item: item.ID, Op: m[2], Value: field.Value(item, m[3])}}
			} else if expression.attr("Context") == logicContext && expression.content() != "" {
				if asked = (casebook.Condition{Not: redcap.ParseLogic(expression.content(), items)}); asked.Not != nil && asked.Not.Not != nil {
					asked = *asked.Not.Not
				}
			}
		}
		all = append(all, asked)
	}
	return field.Join(all, false)
}
