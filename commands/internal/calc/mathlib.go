package calc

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

func (m *calculator) log(x decimal, scale int) decimal {
	one := whole(1)
	if x.sign() <= 0 { // As in GNU bc, a huge negative number stands for the error.
		return one.sub(whole(10).pow(scale, 0)).rescaled(scale)
	}
	working, factor := scale+guardDigits+x.scale, 2
	for ; x.cmp(whole(2)) >= 0 || x.add(x).cmp(one) <= 0; factor *= 2 {
		m.call.Checkpoint()
		x = x.sqrt(working)
	}
	y := x.sub(one).div(x.add(one), working)
	return m.oddSeries(y, y.mul(y, working), working).mul(whole(factor), working).rescaled(scale)
}

func (m *calculator) atan(x decimal, scale int) decimal {
	working, factor, one := scale+guardDigits, 1, whole(1)
	for ; x.abs().mul(whole(5), 0).cmp(one) > 0; factor *= 2 {
		x = x.div(one.add(one.add(x.mul(x, working)).sqrt(working)), working)
	}
	return m.oddSeries(x, x.mul(x, working).neg(), working).mul(whole(factor), working).rescaled(scale)
}

// sin and cos work with only as many extra digits as GNU bc's, so that their last digit is the same.
func (m *calculator) sin(x decimal, scale int) decimal {
	if x.sign() < 0 {
		return m.sin(x.neg(), scale).neg()
	}
	quarterPi, working := m.atan(whole(1), scale+scale/10+2), scale+2
	turns := x.div(quarterPi, 0).add(whole(2)).div(whole(4), 0)
	if x = x.sub(turns.mul(whole(4), 0).mul(quarterPi, 0)); turns.int().Bit(0) == 1 {
		x = x.neg()
	}
	return m.series(x, x.neg().mul(x, working), working, func(i int) int { return 2 * i * (2*i + 1) }).rescaled(scale)
}

func (m *calculator) cos(x decimal, scale int) decimal {
	working := scale + scale/5
	return m.sin(x.add(m.atan(whole(1), working).mul(whole(2), 0)), working).rescaled(scale)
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
