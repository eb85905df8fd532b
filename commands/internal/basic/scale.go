package basic

import (
	"fmt"
	"math/big"
	"strings"

	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
)

const powerLetters = "KMGTPEZY"

// scaler is numfmt's arithmetic, in exact fractions.
type scaler struct {
	from, to, round  string
	fromUnit, toUnit int64
}

func power(base int64, exponent int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(exponent)), nil))
}

func below(value, limit *big.Rat) bool { return new(big.Rat).Abs(value).Cmp(limit) < 0 }

func unitBase(unit string) int64 {
	if strings.HasPrefix(unit, "iec") {
		return 1024
	}
	return 1000
}

// read parses a number with its suffix, and says how many decimals it showed.
func (s *scaler) read(text string) (value *big.Rat, decimals int, err error) {
	unsigned, negative := strings.CutPrefix(text, "-")
	whole := unsigned[:cformat.DigitsLength(unsigned, 10)]
	suffix, hasPoint := strings.CutPrefix(unsigned[len(whole):], ".")
	fraction := suffix[:cformat.DigitsLength(suffix, 10)]
	if hasPoint && fraction == "" || whole+fraction == "" {
		return nil, 0, fmt.Errorf("invalid number: %s", filter.Quote(text))
	}
	digits, _ := new(big.Int).SetString(whole+fraction, 10)
	value = new(big.Rat).SetInt(digits)
	value.Quo(value, power(10, len(fraction)))
	if negative {
		value.Neg(value)
	}
	if suffix = strings.TrimLeft(suffix[len(fraction):], " \t"); suffix == "" && s.from != "iec-i" {
		return value, len(fraction), nil
	}
	letter, binary := strings.CutSuffix(suffix, "i")
	exponent, base := strings.Index(powerLetters, letter)+1, unitBase(s.from)
	switch {
	case s.from == "iec-i" && !binary:
		return nil, 0, fmt.Errorf("missing 'i' suffix in input: %s (e.g Ki/Mi/Gi)", filter.Quote(text))
	case len(letter) != 1 || exponent == 0 || binary && (s.from == "si" || s.from == "iec"):
		return nil, 0, fmt.Errorf("invalid suffix in input: %s", filter.Quote(text))
	case s.from == "none":
		return nil, 0, fmt.Errorf("rejecting suffix in input: %s (consider using --from)", filter.Quote(text))
	case binary:
		base = 1024
	}
	return value.Mul(value, power(base, exponent)), 0, nil
}

// rescale reads a number and writes it in the output's unit.
func (s *scaler) rescale(text string, spec cformat.Spec) (string, error) {
	const exactDigits = 19
	value, decimals, err := s.read(text)
	if err != nil {
		return "", err
	}
	value.Mul(value, big.NewRat(s.fromUnit, s.toUnit))
	suffix := ""
	switch {
	case !below(value, power(1000, len(powerLetters)+1)):
		return "", fmt.Errorf("value too large to be converted: %s", filter.Quote(text))
	case s.to != "none":
		suffix = s.shrink(value, &spec)
	default:
		if spec.Precision < 0 {
			spec.Precision = decimals
		}
		if spec.Precision >= exactDigits || !below(value, power(10, exactDigits-spec.Precision)) {
			return "", fmt.Errorf("value too large to be printed: %s (consider using --to)", filter.Quote(text))
		}
		s.roundTo(value, spec.Precision)
	}
	// Four bits hold a digit, so every digit that is printed is right.
	printable := new(big.Float).SetPrec(uint(value.Num().BitLen() + 4*spec.Precision + 4)).SetRat(value)
	return string(spec.AppendLong(nil, cformat.Long{Float: printable})) + suffix, nil
}

// shrink divides value down to the largest unit that it fills, and returns that unit's suffix.
// Unless the format says otherwise, a number under ten keeps one decimal.
func (s *scaler) shrink(value *big.Rat, spec *cformat.Spec) (suffix string) {
	base, ten := big.NewRat(unitBase(s.to), 1), big.NewRat(10, 1)
	exponent := 0
	decimals := func() int {
		if spec.Precision < 0 && exponent > 0 && below(value, ten) {
			return 1
		}
		return max(spec.Precision, 0)
	}
	// Rounding up can fill the next unit.
	for range 2 {
		for ; !below(value, base) && exponent < len(powerLetters); exponent++ {
			value.Quo(value, base)
		}
		s.roundTo(value, decimals())
	}
	spec.Precision = decimals()
	if exponent == 0 {
		return ""
	}
	suffix = powerLetters[exponent-1 : exponent]
	if s.to == "iec-i" {
		suffix += "i"
	}
	return suffix
}

func (s *scaler) roundTo(value *big.Rat, decimals int) {
	scale, sign := power(10, decimals), int64(value.Sign())
	value.Mul(value, scale)
	if s.round == "nearest" {
		value.Add(value, big.NewRat(sign, 2))
	}
	whole := new(big.Int).Quo(value.Num(), value.Denom())
	away := s.round == "from-zero" || s.round == "up" && sign > 0 || s.round == "down" && sign < 0
	if away && !value.IsInt() {
		whole.Add(whole, big.NewInt(sign))
	}
	value.SetInt(whole).Quo(value, scale)
}
