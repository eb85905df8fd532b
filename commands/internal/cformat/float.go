package cformat

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// magnitude is a finite number that is not negative: a long double, or a double if long is nil.
type magnitude struct {
	double float64
	long   *big.Float
}

func (m magnitude) append(dst []byte, format byte, precision int) []byte {
	if m.long != nil {
		return append(dst, m.long.Text(format, precision)...)
	}
	return strconv.AppendFloat(dst, m.double, format, precision, 64)
}

// AppendFloat is %e, %f, %g or %a, or their capitals, for a double.
func (s *Spec) AppendFloat(dst []byte, value float64) []byte {
	switch {
	case math.IsNaN(value):
		return s.assemble(dst, s.sign(math.Signbit(value)), 0, []byte("nan"), false)
	case math.IsInf(value, 0):
		return s.assemble(dst, s.sign(value < 0), 0, []byte("inf"), false)
	}
	return s.appendFinite(dst, math.Signbit(value), magnitude{double: math.Abs(value)})
}

// AppendLong is AppendFloat for a long double.
func (s *Spec) AppendLong(dst []byte, value Long) []byte {
	if value.NaN || value.IsInf() {
		return s.AppendFloat(dst, value.Double())
	}
	return s.appendFinite(dst, value.Signbit(), magnitude{long: new(big.Float).Abs(value.Float)})
}

func (s *Spec) appendFinite(dst []byte, negative bool, m magnitude) []byte {
	var scratch [64]byte
	var digits []byte
	prefix, precision, exponentMark := s.sign(negative), s.Precision, byte('e')
	if precision < 0 {
		precision = 6
	}
	switch verb := s.Verb | 0x20; verb {
	case 'g':
		digits = m.appendGeneral(scratch[:0], max(precision, 1), s.Alternate)
	case 'a':
		prefix, exponentMark = prefix+"0"+string(s.Verb-'a'+'x'), 'p'
		digits = m.appendHex(scratch[:0], s.Precision)
	default:
		digits = m.append(scratch[:0], verb, precision)
	}
	if s.Alternate && bytes.IndexByte(digits, '.') < 0 {
		digits = slices.Insert(digits, mantissaEnd(digits, exponentMark), '.')
	}
	return s.assemble(dst, prefix, 0, digits, true)
}

func mantissaEnd(digits []byte, exponentMark byte) int {
	if end := bytes.IndexByte(digits, exponentMark); end >= 0 {
		return end
	}
	return len(digits)
}

// appendGeneral is %g, into an empty buffer.
func (m magnitude) appendGeneral(buffer []byte, significant int, keepZeros bool) []byte {
	digits := m.append(buffer, 'e', significant-1)
	end := mantissaEnd(digits, 'e')
	if exponent, _ := strconv.Atoi(string(digits[end+1:])); -4 <= exponent && exponent < significant {
		digits = m.append(buffer, 'f', significant-1-exponent)
		end = len(digits)
	}
	if keepZeros || bytes.IndexByte(digits, '.') < 0 {
		return digits
	}
	mantissa := bytes.TrimSuffix(bytes.TrimRight(digits[:end], "0"), []byte("."))
	return append(mantissa, digits[end:]...)
}

// appendHex is %a without its 0x. A double has one bit before the point, and a long double four.
func (m magnitude) appendHex(dst []byte, precision int) []byte {
	value, leadingBits := m.long, 4
	if value == nil {
		value, leadingBits = big.NewFloat(m.double), 1
	}
	const fractionDigits = 15
	var bits uint64
	exponent := 0
	if value.Sign() != 0 {
		exponent = value.MantExp(nil) - leadingBits
		bits, _ = new(big.Float).SetMantExp(value, 4*fractionDigits-exponent).Uint64()
	}
	if 0 <= precision && precision < fractionDigits {
		unit := uint64(1) << (4 * (fractionDigits - precision))
		dropped := bits & (unit - 1)
		if bits -= dropped; dropped > unit/2 || dropped == unit/2 && bits&unit != 0 {
			if bits += unit; bits == 0 {
				bits, exponent = 1<<(4*fractionDigits), exponent+4
			}
		}
	}
	hex := strconv.FormatUint(bits, 16)
	hex = strings.Repeat("0", 1+fractionDigits-len(hex)) + hex
	fraction := strings.TrimRight(hex[1:], "0")
	if dst = append(dst, hex[0]); fraction != "" || precision > 0 {
		dst = repeat(append(append(dst, '.'), fraction...), '0', precision-len(fraction))
	}
	if dst = append(dst, 'p'); exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, int64(exponent), 10)
}
