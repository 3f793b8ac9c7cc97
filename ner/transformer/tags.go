package transformer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const outside = "O"

// layer is a range of the classifier's outputs that share a softmax. Its spans never overlap.
type layer struct {
	from, to int
	labels   []string
	// columns gives each output's place among O, then the begin and inside tags of each label.
	columns []int
}

func (l *layer) width() int { return 1 + 2*len(l.labels) }

func beginColumn(label int) int  { return 1 + 2*label }
func insideColumn(label int) int { return 2 + 2*label }

// tagNames names the outputs for groups of labels.
func tagNames(groups [][]string) (names []string) {
	for _, labels := range groups {
		names = append(names, outside)
		for _, label := range labels {
			names = append(names, "B-"+label, "I-"+label)
		}
	}
	return names
}

// layersOf reads the names of a classifier's outputs, in any of the usual schemes. Each further O starts a layer.
func layersOf(names []string) ([]layer, error) {
	if !slices.Contains(names, outside) || len(names) < 2 {
		return nil, fmt.Errorf("the model does not tag entities: it needs a token classifier with the tag O, and has the tags %q", names)
	}
	layers := []layer{{}}
	for i, name := range names {
		if name == outside && slices.Contains(layers[len(layers)-1].columns, 0) {
			layers = append(layers, layer{from: i})
		}
		l, column := &layers[len(layers)-1], 0
		if name != outside {
			role, label := byte('I'), name
			if len(name) > 2 && strings.IndexByte("BIESLU", name[0]) >= 0 && (name[1] == '-' || name[1] == '_') {
				role, label = name[0], name[2:]
			}
			if !slices.Contains(l.labels, label) {
				l.labels = append(l.labels, label)
			}
			if column = insideColumn(slices.Index(l.labels, label)); strings.IndexByte("BSU", role) >= 0 {
				column--
			}
		}
		l.to, l.columns = i+1, append(l.columns, column)
	}
	return layers, nil
}

// mark is a span to learn, in words.
type mark struct {
	from, to    int
	label       string
	probability float32
}

// overlapShare is the share of a label's spans that must overlap those of a
// layer for the label to be kept out of it. Fewer are taken for slips.
const overlapShare = 0.03

// groupLabels puts each label, the commonest first, in the first layer that it fits.
func groupLabels(labels []string, examples []*example) [][]string {
	counts, clashes := map[string]int{}, map[[2]string]int{}
	for _, e := range examples {
		for i, m := range e.marks {
			counts[m.label]++
			for _, later := range e.marks[i+1:] {
				if later.from >= m.to {
					break
				}
				clashes[[2]string{m.label, later.label}]++
				clashes[[2]string{later.label, m.label}]++
			}
		}
	}
	var groups [][]string
	for _, label := range slices.SortedStableFunc(slices.Values(labels), func(a, b string) int { return cmp.Compare(counts[b], counts[a]) }) {
		fits := slices.IndexFunc(groups, func(group []string) bool {
			n := 0
			for _, other := range group {
				n += clashes[[2]string{label, other}]
			}
			return float64(n) <= overlapShare*float64(counts[label])
		})
		if fits < 0 {
			fits, groups = len(groups), append(groups, nil)
		}
		groups[fits] = append(groups[fits], label)
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups
}
