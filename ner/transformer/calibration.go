package transformer

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"casebook"
)

// calibration is a line through the log odds of spans, because fine-tuned encoders are too sure of themselves.
type calibration struct {
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
}

var uncalibrated = calibration{Slope: 1}

// verdict says whether a held-out proposal was right.
type verdict struct {
	probability float64
	right       bool
}

func (c calibration) of(probability float64) float64 {
	odds := probability / max(1-probability, 1e-6)
	return 1 / (1 + math.Exp(-c.Slope*math.Log(odds)-c.Intercept))
}

func (c calibration) apply(spans []casebook.Span) []casebook.Span {
	for i := range spans {
		spans[i].Confidence = max(math.Round(c.of(spans[i].Confidence)*1e4), 1) / 1e4
	}
	return spans
}

// fitCalibration is Platt's scaling, pulled towards no change so that a few verdicts do little.
func fitCalibration(verdicts []verdict) calibration {
	const pull = 2
	line := func(x []float64) calibration { return calibration{math.Exp(x[0]), x[1]} }
	result, err := optimize.Minimize(optimize.Problem{Func: func(x []float64) float64 {
		loss := pull * (x[0]*x[0] + x[1]*x[1])
		for _, v := range verdicts {
			p := line(x).of(v.probability)
			if !v.right {
				p = 1 - p
			}
			loss -= math.Log(max(p, 1e-12))
		}
		return loss
	}}, []float64{0, 0}, nil, &optimize.NelderMead{})
	if err != nil {
		return uncalibrated
	}
	return line(result.X)
}
