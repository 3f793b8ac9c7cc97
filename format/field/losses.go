package field

import (
	"fmt"
	"slices"
	"strings"
)

// Losses collects what a conversion could not keep: for each cause, the ids that it concerns.
type Losses struct {
	causes []string
	ids    map[string][]string
	counts map[string]int
}

// Add notes one loss.
func (l *Losses) Add(cause, id string) {
	const shown = 5
	if l.counts == nil {
		l.ids, l.counts = map[string][]string{}, map[string]int{}
	}
	if l.counts[cause]++; l.counts[cause] == 1 {
		l.causes = append(l.causes, cause)
	}
	if ids := l.ids[cause]; len(ids) < shown && !slices.Contains(ids, id) {
		l.ids[cause] = append(ids, id)
	}
}

// String gives a line for each cause.
func (l *Losses) String() string {
	lines := make([]string, len(l.causes))
	for i, cause := range l.causes {
		lines[i] = cause + ": " + strings.Join(l.ids[cause], ", ")
		if l.counts[cause] > len(l.ids[cause]) {
			lines[i] += fmt.Sprintf(" (%d in all)", l.counts[cause])
		}
	}
	return strings.Join(lines, "\n")
}
