package clock

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
)

// The kinds of token, as letters so that a phrase reads as a string. Punctuation is its own kind.
const (
	kindUnsigned = 'u'
	kindSigned   = 's'
	kindDecimal  = 'f'
	kindMonth    = 'M'
	kindWeekday  = 'W'
	kindUnit     = 'U'
	kindOrdinal  = 'o'
	kindAgo      = 'A'
	kindDayShift = 'D'
	kindMeridian = 'P'
	kindZone     = 'Z'
	kindUnknown  = '?'
)

type token struct {
	kind byte
	// value is the number, month, weekday, hours to add, or a zone's minutes east.
	value, digits int
	nanoseconds   int
	negative      bool
	unit          span
	// localName is set for an abbreviation of the zone in force.
	localName string
}

// span is a relative time. Months and days go by the calendar.
type span struct{ months, days, seconds, nanoseconds int }

func (s span) plus(other span, times int) span {
	return span{s.months + times*other.months, s.days + times*other.days, s.seconds + times*other.seconds, s.nanoseconds + times*other.nanoseconds}
}

// tokenize splits a date string. An abbreviation that now's zone uses in any season outranks other meanings of it.
func tokenize(text string, now time.Time) (tokens []token) {
	text = strings.ToLower(text)
	for {
		text = strings.TrimLeft(text, cformat.Spaces)
		if text == "" {
			return tokens
		}
		next := token{kind: text[0]}
		switch first := text[0]; {
		case first == '(':
			_, text, _ = strings.Cut(text, ")")
			continue
		case first == '+' || first == '-':
			if text = strings.TrimLeft(text[1:], cformat.Spaces); text == "" || !filter.IsDigit(text[0]) {
				continue
			}
			next, text = scanNumber(text, kindSigned, first == '-')
		case filter.IsDigit(first):
			next, text = scanNumber(text, kindUnsigned, false)
		case filter.IsLetter(first):
			rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz.")
			next, text = lookUpWord(text[:len(text)-len(rest)], now), rest
		default:
			text = text[1:]
		}
		tokens = append(tokens, next)
	}
}

func scanNumber(text string, kind byte, negative bool) (number token, rest string) {
	const maxDigits, nanosecondDigits = 17, 9
	number = token{kind: kind, negative: negative, digits: cformat.DigitsLength(text, 10)}
	number.value, _ = strconv.Atoi(text[:number.digits])
	if rest = text[number.digits:]; len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && filter.IsDigit(rest[1]) {
		end := 1 + cformat.DigitsLength(rest[1:], 10)
		number.nanoseconds, _ = strconv.Atoi((rest[1:end] + "00000000")[:nanosecondDigits])
		number.kind, rest = kindDecimal, rest[end:]
	}
	if number.digits > maxDigits {
		number.kind = kindUnknown
	}
	if negative {
		number.value, number.nanoseconds = -number.value, -number.nanoseconds
	}
	return number, rest
}

func lookUpWord(word string, now time.Time) token {
	short := strings.TrimSuffix(word, ".")
	names := func(full string) bool { return strings.EqualFold(word, full) || strings.EqualFold(short, full[:3]) }
	for month := time.January; month <= time.December; month++ {
		if names(month.String()) || word == "sept" && month == time.September {
			return token{kind: kindMonth, value: int(month)}
		}
	}
	for day, other := range []string{"", "", "tues", "wednes", "thur thurs", "", ""} {
		if names(time.Weekday(day).String()) || slices.Contains(strings.Fields(other), word) {
			return token{kind: kindWeekday, value: day}
		}
	}
	if unit, ok := lookUpUnit(strings.TrimSuffix(word, "s")); ok {
		return token{kind: kindUnit, unit: unit}
	}
	// "second" is a unit, never an ordinal.
	if i := slices.Index(strings.Fields("last this first - third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"), word); i >= 0 {
		return token{kind: kindOrdinal, value: i - 1}
	}
	switch word {
	case "next":
		return token{kind: kindOrdinal, value: 1}
	case "am", "a.m.":
		return token{kind: kindMeridian}
	case "pm", "p.m.":
		return token{kind: kindMeridian, value: 12}
	case "ago":
		return token{kind: kindAgo, value: -1}
	case "hence":
		return token{kind: kindAgo, value: 1}
	case "yesterday":
		return token{kind: kindDayShift, value: -1}
	case "today", "now":
		return token{kind: kindDayShift}
	case "tomorrow":
		return token{kind: kindDayShift, value: 1}
	case "t":
		return token{kind: 'T'}
	}
	return lookUpZoneWord(strings.ReplaceAll(word, ".", ""), now)
}

func lookUpUnit(word string) (unit span, ok bool) {
	switch word {
	case "year":
		unit.months = 12
	case "month":
		unit.months = 1
	case "fortnight":
		unit.days = 14
	case "week":
		unit.days = 7
	case "day":
		unit.days = 1
	case "hour":
		unit.seconds = 3600
	case "minute", "min":
		unit.seconds = 60
	case "second", "sec":
		unit.seconds = 1
	}
	return unit, unit != span{}
}

func lookUpZoneWord(word string, now time.Time) token {
	minutes, known := commonZone(word)
	universal := known && minutes == 0
	for months := 0; months < 12 && !universal; months += 3 {
		if name, seconds := now.AddDate(0, months, 0).Zone(); strings.EqualFold(word, name) {
			return token{kind: kindZone, value: seconds / 60, localName: name}
		}
	}
	if !known {
		return token{kind: kindUnknown}
	}
	return token{kind: kindZone, value: minutes}
}

// commonZone knows the zone names of mail headers (RFC 5322), and others that are widely written.
func commonZone(word string) (minutesEast int, ok bool) {
	for _, zone := range [...]struct {
		hours float64
		names string
	}{
		{-10, "hst"}, {-9, "akst"}, {-8, "pst akdt"}, {-7, "mst pdt"}, {-6, "cst mdt"}, {-5, "est cdt"}, {-4, "edt"},
		{0, "z ut utc gmt wet"}, {1, "cet bst west"}, {2, "eet cest sast"}, {3, "msk eest"},
		{5.5, "ist"}, {8, "sgt"}, {9, "jst kst"}, {12, "nzst"}, {13, "nzdt"},
	} {
		if slices.Contains(strings.Fields(zone.names), word) {
			return int(zone.hours * 60), true
		}
	}
	return 0, false
}
