package agree

import (
	"encoding/json"
	"math"
	"strconv"
)

// Figure is a measure that may be undefined, as agreement is when nothing is
// shared. It then is NaN, prints as "undefined" and is null in JSON.
type Figure float64

var undefined = Figure(math.NaN())

// Defined reports whether the figure has a value.
func (f Figure) Defined() bool { return !math.IsNaN(float64(f)) }

func (f Figure) String() string {
	if !f.Defined() {
		return "undefined"
	}
	return strconv.FormatFloat(float64(f), 'f', 3, 64)
}

// MarshalJSON implements [json.Marshaler].
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(f))
}

func ratio[N int | float64](part, whole N) Figure {
	if whole == 0 {
		return undefined
	}
	return Figure(float64(part) / float64(whole))
}

// Spread is the mean and standard deviation of a figure over the pairs of annotators for which it is defined.
type Spread struct {
	Mean Figure `json:"mean"`
	SD   Figure `json:"sd"`
}

func spreadOf(figures []Figure) Spread {
	var n, sum, squares float64
	for _, f := range figures {
		if f.Defined() {
			n, sum = n+1, sum+float64(f)
		}
	}
	for _, f := range figures {
		if off := float64(f) - sum/n; f.Defined() {
			squares += off * off
		}
	}
	return Spread{Mean: ratio(sum, n), SD: Figure(math.Sqrt(float64(ratio(squares, n))))}
}
