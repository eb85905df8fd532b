package basic

import (
	"fmt"
	"math/big"
	"strings"

	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
)

const powerLetters = "KMGTPEZY"

// scaler is numfmt's arithmetic. It takes GNU's steps in long doubles, so that it rounds the same way.
type scaler struct {
	from, to, round  string
	fromUnit, toUnit int64
}

func long(n int64) *big.Float { return cformat.NewLong(n).Float }

func power(base int64, exponent int) *big.Float {
	result := long(1)
	for range exponent {
		result.Mul(result, long(base))
	}
	return result
}

func below(value *big.Float, limit *big.Float) bool { return new(big.Float).Abs(value).Cmp(limit) < 0 }

func unitBase(unit string) int64 {
	if strings.HasPrefix(unit, "iec") {
		return 1024
	}
	return 1000
}

// read parses a number with its suffix, and says how many decimals it showed.
func (s *scaler) read(text string) (value *big.Float, decimals int, err error) {
	unsigned, negative := strings.CutPrefix(text, "-")
	whole := unsigned[:cformat.DigitsLength(unsigned, 10)]
	suffix, hasPoint := strings.CutPrefix(unsigned[len(whole):], ".")
	fraction := suffix[:cformat.DigitsLength(suffix, 10)]
	if hasPoint && fraction == "" || whole+fraction == "" {
		return nil, 0, fmt.Errorf("invalid number: %s", filter.Quote(text))
	}
	value, _ = long(0).SetString("0" + whole)
	part, _ := long(0).SetString("0" + fraction)
	if value.Add(value, part.Quo(part, power(10, len(fraction)))); negative {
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
	value.Mul(value, long(s.fromUnit)).Quo(value, long(s.toUnit))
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
	return string(spec.AppendLong(nil, cformat.Long{Float: value})) + suffix, nil
}

// shrink divides value until a suffix can stand for the rest, and settles the precision.
func (s *scaler) shrink(value *big.Float, spec *cformat.Spec) (suffix string) {
	base, exponent := long(unitBase(s.to)), 0
	reduce := func() {
		for ; !below(value, base) && exponent < len(powerLetters); exponent++ {
			value.Quo(value, base)
		}
	}
	reduce()
	decimals := min(3*exponent, spec.Precision)
	if spec.Precision < 0 {
		if decimals = 0; below(value, long(10)) {
			decimals = 1
		}
	}
	s.roundTo(value, decimals)
	reduce()
	if spec.Precision < 0 {
		if spec.Precision = 0; exponent > 0 && below(value, long(10)) {
			spec.Precision = 1
		}
	}
	if exponent == 0 {
		return ""
	}
	if suffix = powerLetters[exponent-1 : exponent]; s.to == "iec-i" {
		suffix += "i"
	}
	return suffix
}

func (s *scaler) roundTo(value *big.Float, decimals int) {
	scale, sign := power(10, decimals), int64(value.Sign())
	if value.Mul(value, scale); s.round == "nearest" {
		value.Add(value, big.NewFloat(0.5*float64(sign)))
	}
	whole, accuracy := value.Int(nil)
	away := s.round == "from-zero" || s.round == "up" && sign > 0 || s.round == "down" && sign < 0
	if away && accuracy != big.Exact {
		whole.Add(whole, big.NewInt(sign))
	}
	value.SetInt(whole).Quo(value, scale)
}
