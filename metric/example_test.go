package metric_test

import (
	"fmt"

	"casebook/metric"
)

func Example() {
	notes := []metric.Counts{{TP: 8, FP: 2}, {TP: 5, FN: 5}, {TP: 7, FP: 1, FN: 2}}
	interval := metric.Bootstrap{Seed: 1}.F1(notes)
	fmt.Printf("F1 %.2f (%.2f to %.2f)\n", metric.Pool(notes, metric.Whole(len(notes))).F1(), interval.Low, interval.High)
	// Output: F1 0.80 (0.67 to 0.89)
}
