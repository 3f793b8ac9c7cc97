package formgen

import (
	"testing"

	"casebook/encoder"
	"casebook/format"
	"casebook/internal/parallel"
	"casebook/internal/shareddata"
)

// This logs the figures of docs/encoders.md.
func TestRealEncoderKeepsGroupsAsGood(t *testing.T) {
	embedder, err := encoder.OpenEmbedder(t.Context(), shareddata.Encoder(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	embedder.Cache = t.TempDir()
	papers := papersNotes(t)
	var filled, unassigned [2]float64
	for _, corpus := range []string{"e3c/en/layer1", "e3c/it/layer1", "e3c/es/layer1", "maccrobat"} {
		docs, err := parallel.Collect(analyzer.WithLanguages(format.ReadDocuments([]string{shareddata.Path(t, "data/"+corpus)}, format.ReadOptions{}), ""))
		if err != nil {
			t.Fatal(err)
		}
		groups := 0 // the encoder gets the same number, since fewer groups always fill less
		for i, e := range []*Encoder{nil, {embedder}} {
			d, err := Build(parallel.Values(docs), Options{Analyzer: analyzer, Encoder: e, Groups: groups, Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			s := d.Summarize()
			groups = len(s.Groups)
			filled[i], unassigned[i] = filled[i]+s.Total.Both().Share(), unassigned[i]+float64(s.Unassigned)
			t.Logf("%s, encoder %t: %d groups, %d unassigned, %.1f%% of cells filled", corpus, e != nil, len(s.Groups), s.Unassigned, 100*s.Total.Both().Share())
			var ours, theirs []string
			for _, n := range d.Notes {
				if paper, published := papers[n.ID]; published {
					if ours, theirs = append(ours, n.ID), append(theirs, paper.group); n.Group != nil {
						ours[len(ours)-1] = n.Group.Form.ID
					}
				}
			}
			if len(ours) > 0 {
				t.Logf("adjusted Rand index with the paper's groups: %.2f", adjustedRand(ours, theirs))
			}
		}
	}
	// Groups are discrete, so any change of similarity moves these a little either way.
	if filled[1] < 0.9*filled[0] || unassigned[1] > unassigned[0]+5 {
		t.Errorf("cells filled went from %.3f to %.3f, and unassigned notes from %g to %g", filled[0], filled[1], unassigned[0], unassigned[1])
	}
}
