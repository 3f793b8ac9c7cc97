package kernel

import "math"

// vectorSet is the vector operations in one instruction set. They take whole
// multiples of lanes; the functions below do the rest, or everything, in Go.
type vectorSet struct {
	add, multiply   func(dst, x []float32)
	affine          func(dst, x, scale, shift []float32)
	combine         func(dst, x, y []float32, a, b, c float32)
	dot             func(x, y []float32) float32
	sum, greatest   func(x []float32) float32
	exponentials    func(x []float32, scale, shift float32) float32
	gelu, roughGELU func(dst, x []float32)
	geluSlope       func(dst, x, slope []float32)
	adam            func(w, g, m, v []float32, clip, beta1, beta2, rate, epsilon, keep float32)
	dropout         func(x []float32, key uint32, threshold int32, scale float32)
	transpose       func(dst *float32, dstStride int, src *float32, srcStride, columns int)
}

const lanes = 8

var simd = nativeVectors()

// head is how many of n numbers simd takes.
func head(n int) int {
	if simd == nil {
		return 0
	}
	return n &^ (lanes - 1)
}

// Add adds x to dst.
func Add(dst, x []float32) {
	n := head(len(dst))
	if n > 0 {
		simd.add(dst[:n], x[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] += x[i]
	}
}

// Multiply multiplies dst by x, number by number.
func Multiply(dst, x []float32) {
	n := head(len(dst))
	if n > 0 {
		simd.multiply(dst[:n], x[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] *= x[i]
	}
}

// Affine sets dst to x·scale + shift, number by number.
func Affine(dst, x, scale, shift []float32) {
	n := head(len(dst))
	if n > 0 {
		simd.affine(dst[:n], x[:n], scale[:n], shift[:n])
	}
	for i := n; i < len(dst); i++ {
		dst[i] = x[i]*scale[i] + shift[i]
	}
}

// Combine sets dst to a·x + b·y + c.
func Combine(dst, x, y []float32, a, b, c float32) {
	n := head(len(dst))
	if n > 0 {
		simd.combine(dst[:n], x[:n], y[:n], a, b, c)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = a*x[i] + b*y[i] + c
	}
}

// Scale sets dst to a·x + c.
func Scale(dst, x []float32, a, c float32) { Combine(dst, x, x, a, 0, c) }

// Dot returns the dot product.
func Dot(x, y []float32) (total float32) {
	n := head(len(x))
	if n > 0 {
		total = simd.dot(x[:n], y[:n])
	}
	for i := n; i < len(x); i++ {
		total += x[i] * y[i]
	}
	return total
}

// Sum adds up x.
func Sum(x []float32) (total float32) {
	n := head(len(x))
	if n > 0 {
		total = simd.sum(x[:n])
	}
	for _, value := range x[n:] {
		total += value
	}
	return total
}

// Softmax replaces x by the softmax of scale·x. The scale must be positive.
func Softmax(x []float32, scale float32) {
	n, greatest, total := head(len(x)), x[0], float32(0)
	if n > 0 {
		greatest = simd.greatest(x[:n])
	}
	for _, value := range x[n:] {
		greatest = max(greatest, value)
	}
	if n > 0 {
		total = simd.exponentials(x[:n], scale, -greatest)
	}
	for i := n; i < len(x); i++ {
		x[i] = exponential(scale * (x[i] - greatest))
		total += x[i]
	}
	Scale(x, x, 1/total, 0)
}

// exponential is e^x for x ≤ 0, to float32's precision and several times as
// fast as math.Exp. It stops at e^-40, so that products never become subnormal, which is slow.
func exponential(x float32) float32 {
	x = max(x, -40)
	twos := int32(x*math.Log2E - 0.5)
	r := x - float32(twos)*math.Ln2
	p := 1 + r*(1+r*(1./2+r*(1./6+r*(1./24+r*(1./120+r*(1./720))))))
	return p * math.Float32frombits(uint32(twos+127)<<23)
}

// normal returns the normal distribution function, by formula 26.2.17 of Abramowitz and Stegun, and its density.
func normal(x float32) (below, density float32) {
	density = exponential(-x*x/2) / (math.Sqrt2 * math.SqrtPi)
	t := 1 / (1 + 0.2316419*max(x, -x))
	tail := density * t * (0.319381530 + t*(-0.356563782+t*(1.781477937+t*(-1.821255978+t*1.330274429))))
	if x < 0 {
		return tail, density
	}
	return 1 - tail, density
}

// GELU sets dst to the Gaussian error linear unit of x. If slope is not nil, it receives the derivatives.
func GELU(dst, x, slope []float32) {
	n := head(len(x))
	if n > 0 && slope == nil {
		simd.gelu(dst[:n], x[:n])
	} else if n > 0 {
		simd.geluSlope(dst[:n], x[:n], slope[:n])
	}
	for i := n; i < len(x); i++ {
		below, density := normal(x[i])
		if slope != nil {
			slope[i] = below + x[i]*density
		}
		dst[i] = x[i] * below
	}
}

// RoughGELU is [GELU] to within a thousandth, which is far finer than 8 bits, in less than half the time.
func RoughGELU(dst, x []float32) {
	n := head(len(x))
	if n > 0 {
		simd.roughGELU(dst[:n], x[:n])
	}
	GELU(dst[n:], x[n:], nil)
}

// Dropout zeroes a share of x and scales the rest up to match. The same key
// always zeroes the same places, so that no mask has to be kept.
func Dropout(x []float32, key uint32, share float32) {
	if share <= 0 {
		return
	}
	n, threshold, scale := head(len(x)), int32(float64(share)*(1<<32)-(1<<31)), 1/(1-share)
	if n > 0 {
		simd.dropout(x[:n], key, threshold, scale)
	}
	for i := n; i < len(x); i++ {
		h := key + uint32(i)
		h = (h ^ h>>16) * 0x7feb352d
		h = (h ^ h>>15) * 0x846ca68b
		if x[i] *= scale; int32(h) <= threshold {
			x[i] = 0
		}
	}
}

// AdamStep holds the constants of one step of AdamW, with its bias corrections folded into Rate and Epsilon.
type AdamStep struct {
	// Clip multiplies the gradients, and Keep the weights.
	Clip, Beta1, Beta2, Rate, Epsilon, Keep float32
}

// Apply updates weights w, and the running means m and v of their gradients g and of the squares.
func (s AdamStep) Apply(w, g, m, v []float32) {
	n := head(len(w))
	if n > 0 {
		simd.adam(w[:n], g[:n], m[:n], v[:n], s.Clip, s.Beta1, s.Beta2, s.Rate, s.Epsilon, s.Keep)
	}
	for i := n; i < len(w); i++ {
		gradient := g[i] * s.Clip
		square := gradient*gradient + 1e-30 // never subnormal
		m[i], v[i] = gradient+s.Beta1*(m[i]-gradient), square+s.Beta2*(v[i]-square)
		w[i] = w[i]*s.Keep - s.Rate*m[i]/(float32(math.Sqrt(float64(v[i])))+s.Epsilon)
	}
}
