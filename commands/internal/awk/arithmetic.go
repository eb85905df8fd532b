package awk

import "math"

func (c *compiler) arithmetic(operator string, left, right func() float64) func() float64 {
	switch operator {
	case "+":
		return func() float64 { return left() + right() }
	case "-":
		return func() float64 { return left() - right() }
	case "*":
		return func() float64 { return left() * right() }
	}
	operate := c.operation(operator)
	return func() float64 { return operate(left(), right()) }
}

func (m *machine) operation(operator string) func(a, b float64) float64 {
	switch operator {
	case "+":
		return func(a, b float64) float64 { return a + b }
	case "-":
		return func(a, b float64) float64 { return a - b }
	case "*":
		return func(a, b float64) float64 { return a * b }
	case "/":
		return m.divide
	case "%":
		return m.remainder
	}
	return power
}

func (m *machine) divide(a, b float64) float64 {
	if b == 0 {
		m.fatalf("division by zero attempted")
	}
	return a / b
}

func (m *machine) remainder(a, b float64) float64 {
	if b == 0 {
		m.fatalf("division by zero attempted in `%%'")
	}
	if x, y := toInt(a), toInt(b); x > 0 && float64(x) == a && float64(y) == b {
		return float64(x % y)
	}
	return withSignOfC(math.Mod(a, b))
}

// withSignOfC gives a NaN the sign that it has on x86, which gawk prints.
func withSignOfC(n float64) float64 {
	if math.IsNaN(n) {
		return math.Copysign(n, -1)
	}
	return n
}

func power(base, exponent float64) float64 {
	if exponent == 2 { // by far the commonest
		return base * base
	}
	return withSignOfC(math.Pow(base, exponent))
}
