package agree

import (
	"strconv"
	"strings"

	"casebook"
)

// attrConfidence is the attribute, in any case, in which brat users say how sure they are.
const attrConfidence = "confidence"

// sureness is an annotator's own confidence in a span, from 0 to 1. That of an
// untouched suggestion is the machine's, and does not count.
func sureness(span casebook.Span) float64 {
	for name, value := range span.Attrs {
		if !strings.EqualFold(name, attrConfidence) {
			continue
		}
		switch strings.ToLower(value) {
		case "low":
			return 0.4
		case "medium", "neutral":
			return 0.7
		case "high":
			return 1
		}
		if number, err := strconv.ParseFloat(value, 64); err == nil && number >= 0 && number <= 1 {
			return number
		}
	}
	if span.Confidence > 0 && span.Status != casebook.Suggested {
		return min(span.Confidence, 1)
	}
	return 1
}
