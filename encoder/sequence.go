package encoder

import (
	"fmt"

	"casebook/encoder/kernel"
)

// Sequence is what the encoder reads at once.
type Sequence struct {
	IDs []int32
	// Hints, if set, has a number for each id, which picks a learned vector to add to its embedding. Zero adds none.
	Hints []uint8
	// Wanted, if set, lists the places that get a row of results. The last layer skips the others.
	Wanted []int32
}

// Sequences gives no hints, and wants every row.
func Sequences(ids ...[]int32) []Sequence {
	all := make([]Sequence, len(ids))
	for i := range ids {
		all[i].IDs = ids[i]
	}
	return all
}

// rows is the number of its rows of results.
func (s *Sequence) rows() int {
	if s.Wanted == nil {
		return len(s.IDs)
	}
	return len(s.Wanted)
}

// lay puts a batch's sequences end to end.
func (p *pass) lay(batch []Sequence) error {
	p.starts, p.wanted, p.hinted = append(p.starts[:0], 0), p.wanted[:0], p.hinted[:0]
	for i, s := range batch {
		if len(s.IDs) == 0 || len(s.IDs) > p.MaxLength() {
			return fmt.Errorf("a sequence has %d pieces, and the encoder takes 1 to %d", len(s.IDs), p.MaxLength())
		}
		start := p.starts[i]
		p.starts, p.hinted = append(p.starts, start+len(s.IDs)), append(p.hinted, make([]uint8, len(s.IDs))...)
		for at, hint := range s.Hints {
			if at >= len(s.IDs) || int(hint) > p.hintCount() {
				return fmt.Errorf("a sequence has the hint %d at place %d, and the encoder knows %d hints", hint, at, p.hintCount())
			}
			p.hinted[start+at] = hint
		}
		for at := range s.rows() {
			if s.Wanted != nil {
				at = int(s.Wanted[at])
			}
			if at < 0 || at >= len(s.IDs) {
				return fmt.Errorf("place %d is wanted of a sequence of %d pieces", at, len(s.IDs))
			}
			p.wanted = append(p.wanted, start+at)
		}
	}
	return nil
}

// gather copies the wanted rows.
func (p *pass) gather(into *kernel.Matrix, all kernel.Matrix) kernel.Matrix {
	some := into.Resize(len(p.wanted), all.Columns)
	eachRow(some.Rows, func(i int) { copy(some.Row(i), all.Row(p.wanted[i])) })
	return some
}

// scatter turns the gradients of the wanted rows into those of all rows.
func (p *backPass) scatter(d *kernel.Matrix) {
	all := p.branch.Resize(len(p.hinted), d.Columns)
	clear(all.Data)
	for i, row := range p.wanted {
		kernel.Add(all.Row(row), d.Row(i))
	}
	*d, p.branch = all, *d
}
