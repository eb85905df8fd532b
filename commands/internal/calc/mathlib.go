package calc

import (
	"math"
	"math/big"
)

// guardDigits is the extra precision with which series are summed.
const guardDigits = 12

func (m *calculator) loadMathLibrary() {
	m.scale = 20
	for name, compute := range map[string]func(x decimal, scale int) decimal{"e": m.exp, "l": m.log, "s": m.sin, "c": m.cos, "a": m.atan} {
		m.defineNative(name, 1, func(args []decimal) decimal { return compute(args[0], m.scale) })
	}
	m.defineNative("j", 2, func(args []decimal) decimal { return m.bessel(args[0].small(), args[1], m.scale) })
}

// series sums first, first×ratio/divisor(1), that×ratio/divisor(2) and so on, until a term vanishes.
func (m *calculator) series(first, ratio decimal, scale int, divisor func(i int) int) decimal {
	sum := first
	for i, term := 1, first; term.sign() != 0; i++ {
		m.call.Checkpoint()
		term = term.mul(ratio.div(whole(divisor(i)), scale), scale)
		sum = sum.add(term)
	}
	return sum
}

// oddSeries sums x + x×ratio/3 + x×ratio²/5 and so on.
func (m *calculator) oddSeries(x, ratio decimal, scale int) decimal {
	sum := x
	for i := 3; x.sign() != 0; i += 2 {
		m.call.Checkpoint()
		x = x.mul(ratio, scale).rescaled(scale)
		sum = sum.add(x.div(whole(i), scale))
	}
	return sum
}

func (m *calculator) exp(x decimal, scale int) decimal {
	working, halvings, reduced := scale+guardDigits+x.abs().small()/2, 0, x.abs()
	for ; reduced.cmp(whole(1)) > 0; halvings++ {
		reduced = reduced.div(whole(2), working)
	}
	result := m.series(whole(1), reduced, working, func(i int) int { return i })
	for range halvings {
		m.call.Checkpoint()
		result = result.mul(result, working)
	}
	if x.sign() < 0 {
		return whole(1).div(result, scale)
	}
	return result.rescaled(scale)
}

// log writes x as 2ⁿ×near, where near is close to 1, and adds the logarithms of the two.
func (m *calculator) log(x decimal, scale int) decimal {
	if x.sign() <= 0 { // There is no answer, and bc prints this.
		return whole(1).sub(whole(10).pow(scale, 0)).rescaled(scale)
	}
	working := scale + guardDigits
	n := binaryExponent(x)
	power := whole(2).pow(max(n, -n), 0)
	near := x.mul(power, working)
	if n > 0 {
		near = x.div(power, working)
	}
	logTwo := m.logTwo.to(working, func() decimal { return m.logNearOne(whole(2), working) })
	return m.logNearOne(near, working).add(logTwo.mul(whole(n), working)).rescaled(scale)
}

// binaryExponent is the n for which 2ⁿ is nearest to a positive x.
func binaryExponent(x decimal) int {
	var mantissa big.Float
	exponent := new(big.Float).SetInt(x.int()).MantExp(&mantissa)
	fraction, _ := mantissa.Float64()
	return int(math.Round(float64(exponent) + math.Log2(fraction) - float64(x.scale)*math.Log2(10)))
}

// logNearOne uses ln x = 2 artanh((x-1)/(x+1)).
func (m *calculator) logNearOne(x decimal, scale int) decimal {
	z := x.sub(whole(1)).div(x.add(whole(1)), scale)
	return m.oddSeries(z, z.mul(z, scale), scale).mul(whole(2), scale)
}

// constant keeps a number that is costly to work out.
type constant struct {
	value decimal
	scale int
}

func (c *constant) to(scale int, compute func() decimal) decimal {
	if c.scale < scale {
		c.value, c.scale = compute(), scale
	}
	return c.value.rescaled(scale)
}

func (m *calculator) atan(x decimal, scale int) decimal {
	working, factor, one := scale+guardDigits, 1, whole(1)
	for ; x.abs().mul(whole(5), 0).cmp(one) > 0; factor *= 2 {
		x = x.div(one.add(one.add(x.mul(x, working)).sqrt(working)), working)
	}
	return m.oddSeries(x, x.mul(x, working).neg(), working).mul(whole(factor), working).rescaled(scale)
}

func (m *calculator) sin(x decimal, scale int) decimal {
	working := scale + guardDigits
	x = m.withinOneTurn(x, working)
	return settled(m.series(x, x.mul(x, working).neg(), working, func(i int) int { return 2 * i * (2*i + 1) }), scale)
}

func (m *calculator) cos(x decimal, scale int) decimal {
	working := scale + guardDigits
	x = m.withinOneTurn(x, working)
	return settled(m.series(whole(1), x.mul(x, working).neg(), working, func(i int) int { return 2 * i * (2*i - 1) }), scale)
}

// withinOneTurn takes whole turns off an angle. Each digit in their number costs a digit of π.
func (m *calculator) withinOneTurn(x decimal, scale int) decimal {
	working := scale + x.rescaled(0).length()
	turn := m.turn.to(working, func() decimal { return m.atan(whole(1), working+1).mul(whole(8), working) })
	return x.sub(x.div(turn, 0).mul(turn, working)).rescaled(scale)
}

// settled cuts a sum to scale, after rounding off the digits that its own errors reach. So the sine of π/2 is 1.
func settled(sum decimal, scale int) decimal {
	const trusted = guardDigits * 2 / 3
	nudge := whole(sum.sign()).div(whole(10).pow(scale+trusted, 0), scale+trusted)
	return sum.add(nudge).rescaled(scale)
}

func (m *calculator) bessel(order int, x decimal, scale int) decimal {
	if order < 0 {
		order, x = -order, x.neg()
	}
	working := scale + guardDigits + x.abs().small()/2
	half, first := x.div(whole(2), working), whole(1)
	for i := 1; i <= order && first.sign() != 0; i++ {
		m.call.Checkpoint()
		first = first.mul(half, working).div(whole(i), working)
	}
	return m.series(first, half.mul(half, working).neg(), working, func(i int) int { return i * (i + order) }).rescaled(scale)
}
