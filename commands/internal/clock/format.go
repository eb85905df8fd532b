// Package clock formats and parses times as GNU date does, in the script's time
// zone. It reads no host file or variable.
//
//	now, err := clock.Now(c)
//	when, err := clock.Parse("2 days ago", now)
//	c.Out.Println(clock.Format("%F %T", when))
package clock

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"lx/commands/internal/filter"
)

// Default is the layout of date with no format.
const Default = "%a %b %e %H:%M:%S %Z %Y"

// maxWidth keeps a format from asking for gigabytes of padding.
const maxWidth = 1 << 12

// field is the flags and width of one conversion.
type field struct {
	// pad is one of - _ 0 +, or 0 for the conversion's own.
	pad             byte
	upper, swapCase bool
	width, colons   int
}

// Format is GNU's strftime in the C locale, in t's own zone.
func Format(layout string, t time.Time) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(layout, "%")
		if text.WriteString(before); !found {
			return text.String()
		}
		f, rest := parseField(after)
		converted, known := "", false
		if rest != "" {
			converted, known = f.convert(rest[0], t)
			rest = rest[1:]
		}
		if !known {
			converted = f.text("%" + after[:len(after)-len(rest)])
		}
		text.WriteString(converted)
		layout = rest
	}
}

func parseField(layout string) (f field, rest string) {
	rest = strings.TrimLeft(layout, "-_0+^#")
	for _, flag := range []byte(layout[:len(layout)-len(rest)]) {
		switch flag {
		case '^':
			f.upper = true
		case '#':
			f.swapCase = true
		default:
			f.pad = flag
		}
	}
	for ; rest != "" && filter.IsDigit(rest[0]); rest = rest[1:] {
		f.width = min(f.width*10+int(rest[0]-'0'), maxWidth)
	}
	if len(rest) > 1 && (rest[0] == 'E' || rest[0] == 'O') {
		rest = rest[1:]
	}
	if zone := strings.TrimLeft(rest, ":"); strings.HasPrefix(zone, "z") {
		f.colons, rest = len(rest)-len(zone), zone
	}
	return f, rest
}

func (f field) convert(verb byte, t time.Time) (string, bool) {
	if value, digits, pad, ok := numeric(verb, t); ok {
		return f.number(value, digits, pad), true
	}
	if layout := composite(verb); layout != "" {
		return f.text(Format(layout, t)), true
	}
	switch verb {
	case 'a', 'A', 'b', 'B', 'h':
		name := t.Month().String()
		if verb|0x20 == 'a' {
			name = t.Weekday().String()
		}
		if verb >= 'a' {
			name = name[:3]
		}
		f.upper = f.upper || f.swapCase
		return f.text(name), true
	case 'p', 'P', 'Z':
		name := t.Format("PM")
		if verb == 'Z' {
			name, _ = t.Zone()
		}
		if f.swapCase || verb == 'P' {
			name, f.upper = strings.ToLower(name), false
		}
		return f.text(name), true
	case 'F':
		year := field{pad: f.pad, width: max(f.width-len("-mm-dd"), 0)}
		if f.pad == 0 && f.width == 0 {
			year.pad = '+'
		}
		return year.number(t.Year(), 4, '0') + Format("-%m-%d", t), true
	case 'n':
		return f.text("\n"), true
	case 't':
		return f.text("\t"), true
	case '%':
		return "%", true
	case 'N':
		return f.fraction(t.Nanosecond()), true
	case 'z':
		_, offset := t.Zone()
		return f.offset(offset), f.colons <= 3
	}
	return "", false
}

func composite(verb byte) string {
	switch verb {
	case 'c':
		return "%a %b %e %H:%M:%S %-Y"
	case 'D', 'x':
		return "%m/%d/%y"
	case 'r':
		return "%I:%M:%S %p"
	case 'R':
		return "%H:%M"
	case 'T', 'X':
		return "%H:%M:%S"
	}
	return ""
}

// numeric gives a conversion's value, with its usual number of digits and padding.
func numeric(verb byte, t time.Time) (value, digits int, pad byte, ok bool) {
	isoYear, isoWeek := t.ISOWeek()
	weekday, hour12 := int(t.Weekday()), (t.Hour()+11)%12+1
	digits, pad = 2, '0'
	switch verb {
	case 'C':
		value = t.Year() / 100
	case 'd':
		value = t.Day()
	case 'e':
		value, pad = t.Day(), '_'
	case 'g':
		value = max(isoYear, -isoYear) % 100
	case 'G':
		value, digits = isoYear, 4
	case 'H':
		value = t.Hour()
	case 'I':
		value = hour12
	case 'j':
		value, digits = t.YearDay(), 3
	case 'k':
		value, pad = t.Hour(), '_'
	case 'l':
		value, pad = hour12, '_'
	case 'm':
		value = int(t.Month())
	case 'M':
		value = t.Minute()
	case 'q':
		value, digits = (int(t.Month())+2)/3, 1
	case 's':
		value, digits = int(t.Unix()), 1
	case 'S':
		value = t.Second()
	case 'u':
		value, digits = (weekday+6)%7+1, 1
	case 'U':
		value = (t.YearDay() + 6 - weekday) / 7
	case 'V':
		value = isoWeek
	case 'w':
		value, digits = weekday, 1
	case 'W':
		value = (t.YearDay() + 6 - (weekday+6)%7) / 7
	case 'y':
		value = max(t.Year(), -t.Year()) % 100
	case 'Y':
		value, digits = t.Year(), 4
	default:
		return 0, 0, 0, false
	}
	return value, digits, pad, true
}

func (f field) number(value, digits int, pad byte) string {
	sign := ""
	if value < 0 {
		sign, value = "-", -value
	} else if isYear := digits == 4; isYear && f.pad == '+' && (value > 9999 || f.width > 4) {
		sign = "+"
	}
	return f.signed(sign, strconv.Itoa(value), digits, pad)
}

func (f field) signed(sign, digits string, width int, pad byte) string {
	if f.pad != 0 {
		pad = f.pad
	}
	if f.width > 0 {
		width = f.width
	}
	missing := max(width-len(sign)-len(digits), 0)
	switch pad {
	case '-':
		return sign + digits
	case '_':
		return strings.Repeat(" ", missing) + sign + digits
	}
	return sign + strings.Repeat("0", missing) + digits
}

func (f field) text(text string) string {
	if f.upper {
		text = strings.ToUpper(text)
	}
	return f.signed("", text, 0, '_')
}

func (f field) fraction(nanoseconds int) string {
	digits := fmt.Sprintf("%09d", nanoseconds)
	if f.width == 0 {
		return digits
	}
	return (digits + strings.Repeat("0", f.width))[:f.width]
}

func (f field) offset(seconds int) string {
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	hours, minutes := seconds/3600, seconds/60%60
	switch {
	case f.colons == 0:
		return f.signed(sign, strconv.Itoa(hours*100+minutes), len("+hhmm"), '0')
	case f.colons == 3 && seconds%3600 == 0:
		return f.signed(sign, strconv.Itoa(hours), len("+hh"), '0')
	case f.colons == 1 || f.colons == 3 && seconds%60 == 0:
		return f.signed(sign, fmt.Sprintf("%d:%02d", hours, minutes), len("+hh:mm"), '0')
	}
	return f.signed(sign, fmt.Sprintf("%d:%02d:%02d", hours, minutes, seconds%60), len("+hh:mm:ss"), '0')
}
