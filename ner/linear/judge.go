package linear

import (
	"gonum.org/v1/gonum/mat"
)

// judge holds the second stage's weights: one for each clue, then a bias for each label.
type judge []float64

// trustingJudge returns the judge that repeats the chain's probabilities.
func trustingJudge(labels int) judge {
	j := make(judge, clues+labels)
	j[clueChain] = 1
	return j
}

func (j judge) probability(c *candidate) float32 {
	score := j[clues+int(c.label)]
	for i, x := range c.clues {
		score += j[i] * float64(x)
	}
	return float32(1 / (1 + exp(float32(-score))))
}

// verdict is a candidate from a held-out note, with the probability that it was marked.
type verdict struct {
	*candidate
	truth float32
}

// stiffness pulls the weights towards those of the trusting judge, so that a small corpus moves them little.
const stiffness = 4

// fitJudge fits the weights by Newton's method.
func fitJudge(verdicts []verdict, labels int) judge {
	prior, j := trustingJudge(labels), trustingJudge(labels)
	size := len(j)
	for range 30 {
		gradient, hessian := make([]float64, size), make([]float64, size*size)
		for i := range j {
			gradient[i], hessian[i*size+i] = stiffness*(j[i]-prior[i]), stiffness
		}
		for _, v := range verdicts {
			p := float64(j.probability(v.candidate))
			slope, curve, label := p-float64(v.truth), p*(1-p)+1e-3, clues+int(v.label)
			for a, x := range v.clues {
				if x == 0 {
					continue
				}
				gradient[a] += slope * float64(x)
				row, weight := hessian[a*size:], curve*float64(x)
				for b := a; b < clues; b++ {
					row[b] += weight * float64(v.clues[b])
				}
				row[label] += weight
			}
			gradient[label] += slope
			hessian[label*size+label] += curve
		}
		var factors mat.Cholesky
		var step mat.VecDense
		if !factors.Factorize(mat.NewSymDense(size, hessian)) || factors.SolveVecTo(&step, mat.NewVecDense(size, gradient)) != nil {
			break
		}
		// A full step can overshoot while the weights are still far off.
		length := mat.Norm(&step, 2)
		for i := range j {
			j[i] -= step.AtVec(i) / max(length, 1)
		}
		if length < 0.02 {
			break
		}
	}
	return j
}
