package filter

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"lx/commands/option"
)

// ParseSize reads a count with one of GNU's suffixes: b for 512, K or KiB for
// 1024, KB for 1000, and so on with M, G, T, P and E. One too large to hold
// counts as the largest. Its error reads "WHAT: ‘TEXT’".
func ParseSize(text, what string) (int, error) {
	number := strings.TrimPrefix(strings.TrimLeft(text, " \t\n"), "+")
	suffix := strings.TrimLeft(number, "0123456789")
	n, err := strconv.ParseUint(number[:len(number)-len(suffix)], 10, 64)
	if suffix == number && number != "" {
		n, err = 1, nil
	}
	unit, ok := sizeUnit(suffix)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s: %s: Value too large for defined data type", what, Quote(text))
	} else if err != nil || !ok {
		return 0, fmt.Errorf("%s: %s", what, Quote(text))
	}
	if high, low := bits.Mul64(n, unit); high == 0 && low < math.MaxInt {
		return int(low), nil
	}
	return math.MaxInt, nil
}

func sizeUnit(suffix string) (unit uint64, ok bool) {
	switch suffix {
	case "":
		return 1, true
	case "b":
		return 512, true
	}
	power, base := strings.IndexByte("KMGTPE", suffix[0]), uint64(1024)
	if power < 0 {
		power = strings.IndexByte("km", suffix[0])
	}
	if suffix[1:] == "B" {
		base = 1000
	} else if suffix[1:] != "" && suffix[1:] != "iB" {
		return 0, false
	}
	for unit = 1; power >= 0; power-- {
		unit, ok = unit*base, true
	}
	return unit, ok
}

// ParseInt reads a decimal number of least or more. Its error reads "WHAT: ‘TEXT’".
func ParseInt(text string, least int, what string) (int, error) {
	n, err := strconv.Atoi(strings.TrimLeft(text, " \t\n"))
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s: %s", what, Quote(text))
	case n < least:
		return 0, fmt.Errorf("%s: %s: Numerical result out of range", what, Quote(text))
	}
	return n, nil
}

// Int declares a flag whose value ParseInt reads.
func Int(set *option.Set, target *int, least int, spec, help, what string) {
	set.Value(spec, help, func(value string) (err error) {
		*target, err = ParseInt(value, least, what)
		return err
	})
}

// CutNumber splits the digits from the front of text. Too many count as the largest number.
func CutNumber(text string) (n int, rest string, ok bool) {
	rest = strings.TrimLeft(text, "0123456789")
	n, _ = strconv.Atoi(text[:len(text)-len(rest)])
	return n, rest, len(rest) < len(text)
}
