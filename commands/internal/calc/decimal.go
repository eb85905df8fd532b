package calc

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"lx/vfs"
)

// maxDigits bounds a number, since one step of package big cannot be interrupted.
const maxDigits = 1_000_000

// decimal is units × 10^-scale. It never changes, and its zero value is 0.
type decimal struct {
	units *big.Int
	scale int
}

// newInt takes one allocation for a small number, where package big takes two.
func newInt() *big.Int {
	var n struct {
		big.Int
		words [2]big.Word
	}
	return n.SetBits(n.words[:0])
}

func whole(n int) decimal { return decimal{units: newInt().SetInt64(int64(n))} }

// smallPowers is the powers of ten that most scales need.
var smallPowers = sync.OnceValue(func() (powers []*big.Int) {
	for power := big.NewInt(1); len(powers) < 64; power = new(big.Int).Mul(power, big.NewInt(10)) {
		powers = append(powers, power)
	}
	return powers
})

func truth(b bool) decimal {
	if b {
		return decimal{units: powerOf(10, 0)}
	}
	return decimal{}
}

func checkDigits(digits float64) {
	if digits > maxDigits {
		panic(&vfs.LimitError{Limit: fmt.Sprintf("limit of %d digits in a number", maxDigits)})
	}
}

func powerOf(base, exponent int) *big.Int {
	if powers := smallPowers(); base == 10 && exponent < len(powers) {
		return powers[exponent]
	}
	checkDigits(float64(exponent))
	return new(big.Int).Exp(big.NewInt(int64(base)), big.NewInt(int64(exponent)), nil)
}

func (d decimal) int() *big.Int {
	if d.units == nil {
		return new(big.Int)
	}
	return d.units
}

func (d decimal) sign() int  { return d.int().Sign() }
func (d decimal) bytes() int { return d.int().BitLen() / 8 }

// size is about how many digits d has.
func (d decimal) size() float64 {
	return max(float64(d.int().BitLen())*math.Ln2/math.Ln10, float64(d.scale))
}

// rescaled pads or truncates.
func (d decimal) rescaled(scale int) decimal {
	switch {
	case scale > d.scale:
		return decimal{newInt().Mul(d.int(), powerOf(10, scale-d.scale)), scale}
	case scale < d.scale:
		return decimal{newInt().Quo(d.int(), powerOf(10, d.scale-scale)), scale}
	}
	return d
}

// small is the whole part, or the nearest 32-bit value.
func (d decimal) small() int {
	n := d.rescaled(0).int()
	if n.BitLen() > 31 {
		return n.Sign() * math.MaxInt32
	}
	return int(n.Int64())
}

func (d decimal) neg() decimal { return decimal{newInt().Neg(d.int()), d.scale} }
func (d decimal) abs() decimal { return decimal{newInt().Abs(d.int()), d.scale} }

func (d decimal) add(e decimal) decimal {
	scale := max(d.scale, e.scale)
	return decimal{newInt().Add(d.rescaled(scale).int(), e.rescaled(scale).int()), scale}
}

func (d decimal) sub(e decimal) decimal { return d.add(e.neg()) }

func (d decimal) cmp(e decimal) int {
	scale := max(d.scale, e.scale)
	return d.rescaled(scale).int().Cmp(e.rescaled(scale).int())
}

// mul keeps as many decimals as scale or either factor has.
func (d decimal) mul(e decimal, scale int) decimal {
	checkDigits(d.size() + e.size())
	exact := decimal{newInt().Mul(d.int(), e.int()), d.scale + e.scale}
	return exact.rescaled(min(exact.scale, max(scale, d.scale, e.scale)))
}

func (d decimal) div(e decimal, scale int) decimal {
	if e.sign() == 0 {
		panic(runtimeError("Divide by zero"))
	}
	return decimal{newInt().Quo(d.rescaled(scale+e.scale).int(), e.int()), scale}
}

func (d decimal) mod(e decimal, scale int) decimal {
	if e.sign() == 0 {
		panic(runtimeError("Modulo by zero"))
	}
	return d.sub(d.div(e, scale).mul(e, scale+e.scale))
}

func (d decimal) pow(exponent, scale int) decimal {
	count := max(exponent, -exponent)
	if d.scale > 0 || d.int().BitLen() > 1 {
		checkDigits(d.size() * float64(count) / 2)
	}
	exact := decimal{newInt().Exp(d.int(), big.NewInt(int64(count)), nil), d.scale * count}
	if exponent < 0 {
		return whole(1).div(exact, scale)
	}
	return exact.rescaled(min(exact.scale, max(scale, d.scale)))
}

func (d decimal) sqrt(scale int) decimal {
	switch {
	case d.sign() < 0:
		panic(runtimeError("Square root of a negative number"))
	case d.sign() == 0 || d.cmp(whole(1)) == 0:
		return d.rescaled(0)
	}
	scale = max(scale, d.scale)
	return decimal{newInt().Sqrt(d.rescaled(2 * scale).int()), scale}
}

// length counts the significant digits.
func (d decimal) length() int { return max(len(d.abs().int().String()), d.scale) }

// parseDecimal reads a constant. A digit too big for the base counts as the biggest, unless it stands alone.
func parseDecimal(text string, base int) decimal {
	before, after, _ := strings.Cut(text, ".")
	if before = strings.TrimLeft(before, "0"); len(before) == 1 && after == "" {
		base = 36
	}
	biggest := rune(strings.ToUpper(strconv.FormatInt(int64(base-1), base))[0])
	checkDigits(float64(len(text)))
	units, _ := new(big.Int).SetString(strings.Map(func(digit rune) rune { return min(digit, biggest) }, "0"+before+after), base)
	if base == 10 || after == "" {
		return decimal{units, len(after)}
	}
	return decimal{units: units}.div(decimal{units: powerOf(base, len(after))}, len(after))
}

func (d decimal) String() string { return d.text(10) }

// text writes d in a base. Past 16, each digit is a decimal number after a space.
func (d decimal) text(base int) string {
	switch d.sign() {
	case 0:
		return "0"
	case -1:
		return "-" + d.abs().text(base)
	}
	one := powerOf(10, d.scale)
	before, after := new(big.Int).QuoRem(d.int(), one, new(big.Int))
	text := digitsOf(before, base, 0)
	if d.scale == 0 {
		return text
	}
	// The fraction gets the fewest places that are as fine as its own.
	places := max(int(float64(d.scale)/math.Log10(float64(base)))-1, 0)
	for powerOf(base, places).Cmp(one) < 0 {
		places++
	}
	after.Mul(after, powerOf(base, places)).Quo(after, one)
	return text + "." + strings.TrimPrefix(digitsOf(after, base, places), " ")
}

// digitsOf writes n with at least that many digits, and so 0 with none.
func digitsOf(n *big.Int, base, least int) string {
	if base <= 16 {
		digits := strings.TrimLeft(strings.ToUpper(n.Text(base)), "0")
		return strings.Repeat("0", max(least-len(digits), 0)) + digits
	}
	if n.Sign() == 0 && least == 0 {
		return ""
	}
	if n.Cmp(big.NewInt(int64(base))) < 0 && least <= 1 {
		return fmt.Sprintf(" %0*d", len(strconv.Itoa(base-1)), n)
	}
	half := max(int(float64(n.BitLen())/math.Log2(float64(base))), least, 2) / 2
	high, low := new(big.Int).QuoRem(n, powerOf(base, half), new(big.Int))
	return digitsOf(high, base, max(least-half, 0)) + digitsOf(low, base, half)
}
