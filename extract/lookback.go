package extract

import "casebook/vocab"

// lookBack is what stands before a quantity.
type lookBack struct {
	// near is the name right before it, and far a test named earlier in the same phrase.
	near, far name
	// adjacent is set if nothing but link words stand between near and the quantity.
	adjacent bool
	// linked is set if there are any such words.
	linked bool
	// previous is the quantity that this one follows with no name in between.
	previous *value
}

const cueBridge = cueLink | cueCopula | cueAdverb | cueThen | cueDegree | cueRespectively

func (a *Analysis) lookBefore(v *value, floor int) (b lookBack) {
	const mostWordsCrossed = 6
	crossed, parted := 0, false
	for i := v.From; i > floor && crossed <= mostWordsCrossed; {
		w, t, other := a.Words[i-1], a.termAt(i-1), a.valueAt(i-1)
		bridge := a.cueBefore(floor, i, cueBridge)
		switch {
		case other != nil && other.Shape == Worded && !b.near.Empty():
			return b
		case w.symbol == ',' && b.near.Empty() && a.valueAt(max(floor, i-2)) != nil && a.valueAt(max(floor, i-2)).Shape == Worded && i == v.From:
			i-- // "albumin was low, 29 g/l"
		case other != nil && (other.Shape == Worded || other.role != roleResult && other.role != roleDose):
			i = other.From
		case other != nil:
			if b.far.Empty() {
				b.previous = other
			}
			return b
		case a.marks[i-1].date:
			i--
		case t != nil && v.Shape != Ratio && a.isQuotient(t):
			if b.near.Empty() {
				b.near, b.adjacent = a.nameEndingAt(floor, i), !parted
			}
			b.near.term = nil
			return b
		case t != nil && (t.test() != nil || t.drug() != nil || t.testFor(v.Quantity) != nil) && (bridge >= t.From || i-bridge < t.To-t.From):
			found := name{a.nameEndingAt(floor, i).Join(t.Range), t}
			if b.near.Empty() {
				b.near, b.adjacent = found, !parted
			}
			if !parted {
				b.far = found
			}
			return b
		case bridge < i:
			i, b.linked = bridge, b.linked || b.near.Empty()
		case w.symbol == ')' || w.symbol == ']':
			open := a.openingBracket(floor, i-1)
			if n := a.nameWithBracket(floor, i); n.To == i-1 && b.near.Empty() && !parted {
				b.near, b.far, b.adjacent = n, n, true
				return b
			}
			i = open
		case w.symbol == ',' && i < v.From && b.near.Empty() && a.Words[i].is&cueRespectively != 0:
			i--
		case w.symbol == ',' && i == v.From && (a.termAt(max(floor, i-2)).testFor(v.Quantity) != nil && v.UnitName != "" ||
			v.UnitName == "%" && isCellCount(a.termAt(max(floor, i-2)).first(vocab.Test)) && a.endsPhrase(v.To)):
			i-- // "troponin, 21 ng/ml"
		case w.symbol == ',' || w.symbol == ';' || w.is&(cueJoin|cueReport) != 0 || a.partsClauses(i-1, i) && w.is&cueScopeEnd != 0:
			if !b.near.Empty() && parted {
				return b
			}
			i, parted = i-1, true
		case a.inName(i - 1):
			if b.near.Empty() {
				b.near, b.adjacent = a.nameEndingAt(floor, i), !parted && crossed == 0
			}
			i, crossed = i-1, crossed+1
		default:
			if w.symbol == 0 && b.near.Empty() && w.is&cueArticle == 0 {
				crossed++
			}
			i--
		}
	}
	return b
}

// isQuotient reports whether a test's name is half of "FEV1/FVC", and not one of two names for it, as in "AST/GOT".
func (a *Analysis) isQuotient(t *term) bool {
	for _, at := range [...][2]int{{t.From - 1, t.From - 2}, {t.To, t.To + 1}} {
		stroke, other := at[0], at[1]
		if a.symbolAt(stroke) == '/' && a.glued(stroke) && a.glued(stroke+1) && a.marks[other].value == 0 && a.Words[other].symbol == 0 && a.termAt(other).test() != t.test() {
			return true
		}
	}
	return false
}
