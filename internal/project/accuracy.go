package project

import (
	"math"

	"casebook"
	"casebook/metric"
)

// Estimate is a figure with its 95% interval. It is NaN where it is undefined.
type Estimate struct {
	Value float64
	metric.Interval
}

// Accuracy compares one item's answers with a blind abstraction.
type Accuracy struct {
	Item casebook.Item
	// Cells counts empty ones too. A finding is a "yes" or, for other types, any value; a wrong value is both false and missed.
	Cells int
	metric.Counts
	// Sensitivity and PredictiveValue have Wilson intervals.
	Sensitivity, PredictiveValue Estimate
	// Kappa is Cohen's, with each different answer and "not available" as categories. Its interval resamples patients.
	Kappa Estimate
}

// MeasureAccuracy judges the engine's answers or, if reviewed is set, the answers after review.
func MeasureAccuracy(form *casebook.Form, records []Abstracted, reviewed bool, seed uint64) []Accuracy {
	var patients [][]int
	places := map[string]int{}
	for i, record := range records {
		if _, known := places[record.subject()]; !known {
			places[record.subject()], patients = len(patients), append(patients, nil)
		}
		patients[places[record.subject()]] = append(patients[places[record.subject()]], i)
	}
	truths, reviews := make([]map[string]Cell, len(records)), make([]map[string]Cell, len(records))
	for i, record := range records {
		original := record.Record
		original.Check, original.Cells = 0, record.Original
		truths[i], reviews[i] = record.Standing(form), original.Standing(form)
	}
	items := Asked(form, "")
	results := make([]Accuracy, len(items))
	for i, item := range items {
		result := Accuracy{Item: item, Cells: len(records)}
		finding := func(value string) bool {
			return value != "" && (value != casebook.No || item.Type != casebook.YesNo && item.Type != casebook.Diagnosis)
		}
		pairs, categories := make([][2]int, len(records)), map[string]int{}
		for j, record := range records {
			truth, given := gist(truths[j][item.ID].Answer()), gist(record.Original[item.ID].Machine)
			if reviewed {
				given = gist(reviews[j][item.ID].Answer())
			}
			for side, value := range []string{truth, given} {
				if _, known := categories[value]; !known {
					categories[value] = len(categories)
				}
				pairs[j][side] = categories[value]
			}
			if finding(truth) && truth == given {
				result.TP++
				continue
			}
			if finding(truth) {
				result.FN++
			}
			if finding(given) {
				result.FP++
			}
		}
		result.Sensitivity, result.PredictiveValue = wilson(result.TP, result.TP+result.FN), wilson(result.TP, result.TP+result.FP)
		statistic := func(sample []int) float64 { return kappa(pairs, len(categories), patients, sample) }
		if result.Kappa.Value = statistic(metric.Whole(len(patients))); !math.IsNaN(result.Kappa.Value) {
			result.Kappa.Interval = metric.Bootstrap{Seed: seed}.Interval(len(patients), statistic)
		}
		results[i] = result
	}
	return results
}

func wilson(hits, trials int) Estimate {
	const z = 1.959964
	n := float64(trials)
	p := float64(hits) / n
	centre, half := (p+z*z/(2*n))/(1+z*z/n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))/(1+z*z/n)
	return Estimate{p, metric.Interval{Low: max(0, centre-half), High: min(1, centre+half)}}
}

func kappa(pairs [][2]int, categories int, patients [][]int, sample []int) float64 {
	var n, agreed, chance float64
	totals := make([][2]float64, categories)
	for _, patient := range sample {
		for _, record := range patients[patient] {
			pair := pairs[record]
			totals[pair[0]][0]++
			totals[pair[1]][1]++
			if n++; pair[0] == pair[1] {
				agreed++
			}
		}
	}
	for _, total := range totals {
		chance += total[0] * total[1]
	}
	return (agreed*n - chance) / (n*n - chance)
}
