package field

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"casebook"
)

// Scalar gives a JSON string, number or boolean as text, and anything else as "".
func Scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return Decimal(value)
	case bool:
		return strconv.FormatBool(value)
	case jsontext.Value: // a number too long for a float64
		return string(value)
	}
	return ""
}

// SplitMeta sorts another tool's keys: scalars describe the document, and the rest is kept.
func SplitMeta(values map[string]any) (casebook.Meta, casebook.Ext) {
	meta, ext := casebook.Meta{}, casebook.Ext{}
	for key, value := range values {
		if scalar := Scalar(value); scalar != "" {
			meta[key] = scalar
		} else if list, isList := value.([]any); value != nil && value != "" && (!isList || len(list) > 0) {
			ext[key] = value
		}
	}
	return meta, ext
}
