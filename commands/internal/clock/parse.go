package clock

import (
	"fmt"
	"strings"
	"time"

	"lx/commands/internal/filter"
)

// reading is what the items of a date string have said so far.
type reading struct {
	tokens []token
	// kinds has the kind of each token that is left.
	kinds string

	year, month, day                  int
	hour, minute, second, nanoseconds int
	weekday, weeks, minutesEast       int
	relative                          span
	localName                         string

	dates, times, weekdays, zones     int
	yearSeen, relativeSeen, malformed bool
}

// Parse reads a date string as GNU date -d does: calendar dates, times, zones,
// @seconds, weekdays and relative items. The result is in now's zone.
func Parse(text string, now time.Time) (time.Time, error) {
	shown, rest := now.Location(), text
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(text), `TZ="`); ok {
		var name string
		name, rest, _ = strings.Cut(quoted, `"`)
		zone, err := Zone(name)
		if err != nil {
			return time.Time{}, err
		}
		now = now.In(zone)
	}
	r := reading{tokens: tokenize(rest, now), year: now.Year(), month: int(now.Month()), day: now.Day()}
	for _, token := range r.tokens {
		r.kinds += string(rune(token.kind))
	}
	if r.kinds == "@u" || r.kinds == "@s" || r.kinds == "@f" {
		return time.Unix(int64(r.tokens[1].value), int64(r.tokens[1].nanoseconds)).In(shown), nil
	}
	for r.kinds != "" && !r.malformed {
		r.malformed = !r.item() || r.malformed
	}
	when, ok := r.resolve(now)
	if !ok {
		return time.Time{}, fmt.Errorf("invalid date %s", filter.Quote(text))
	}
	return when.In(shown), nil
}

// take consumes the next tokens if they are of these kinds, and returns nil if not.
func (r *reading) take(kinds string) (taken []token) {
	if !strings.HasPrefix(r.kinds, kinds) {
		return nil
	}
	taken, r.tokens, r.kinds = r.tokens[:len(kinds)], r.tokens[len(kinds):], r.kinds[len(kinds):]
	return taken
}

func (r *reading) item() bool {
	return r.dateItem() || r.relativeItem() || r.weekdayItem() || r.timeItem() || r.zoneItem() || r.numberItem()
}

func (r *reading) dateItem() bool {
	// Each form has its kinds of token, and what each token gives.
	for _, form := range [...][2]string{
		{"uss", "ymd"}, {"u/u/u", "m/d/y"}, {"u/u", "m/d"},
		{"uMs", "dmy"}, {"uMu", "dmy"}, {"uM", "dm"}, {"Mss", "mdy"}, {"Mu,u", "md,y"}, {"Mu", "md"},
	} {
		tokens, roles := r.take(form[0]), form[1]
		if tokens == nil {
			continue
		}
		if roles == "m/d/y" && tokens[0].digits >= 4 {
			roles = "y/m/d"
		}
		for i, token := range tokens {
			if token.kind == kindSigned {
				token.value = -token.value
			}
			switch roles[i] {
			case 'y':
				r.setYear(token)
			case 'm':
				r.month = token.value
			case 'd':
				r.day = token.value
			}
		}
		r.dates++
		r.malformed = r.take("T") != nil && !r.timeItem() || r.malformed
		return true
	}
	return false
}

func (r *reading) setYear(year token) {
	r.year, r.yearSeen = year.value, true
	if year.digits == 2 {
		if r.year += 1900; r.year < 1969 {
			r.year += 100
		}
	}
}

func (r *reading) relativeItem() bool {
	var amount span
	switch {
	case r.kinds[0] == kindDayShift:
		amount.days = r.take("D")[0].value
	case r.kinds[0] == kindUnit:
		amount = r.take("U")[0].unit
	case len(r.kinds) > 1 && r.kinds[1] == kindUnit && strings.Contains("usof", r.kinds[:1]):
		pair := r.take(r.kinds[:2])
		amount = span{nanoseconds: pair[0].nanoseconds}.plus(pair[1].unit, pair[0].value)
		r.malformed = r.malformed || pair[0].digits > 12 || pair[0].kind == kindDecimal && pair[1].unit.seconds != 1
	default:
		return false
	}
	direction := 1
	if ago := r.take("A"); ago != nil {
		direction = ago[0].value
	}
	r.relative, r.relativeSeen = r.relative.plus(amount, direction), true
	return true
}

// weekdayItem reads a day of the week, perhaps counted, as in "third monday".
func (r *reading) weekdayItem() bool {
	for _, form := range [...]string{"W", "oW", "uW"} {
		tokens := r.take(form)
		if tokens == nil {
			continue
		}
		if len(tokens) == 2 {
			r.weeks = tokens[0].value
		}
		r.weekday = tokens[len(tokens)-1].value
		r.weekdays++
		r.take(",")
		return true
	}
	return false
}

func (r *reading) timeItem() bool {
	hourAlone := strings.HasPrefix(r.kinds, "uP") || strings.HasPrefix(r.kinds, "us") && !strings.HasPrefix(r.kinds, "usU")
	if !hourAlone && !strings.HasPrefix(r.kinds, "u:u") {
		return false
	}
	r.times++
	r.hour = r.take("u")[0].value
	if minute := r.take(":u"); minute != nil {
		r.minute = minute[1].value
	}
	if strings.HasPrefix(r.kinds, ":u") || strings.HasPrefix(r.kinds, ":f") {
		second := r.take(r.kinds[:2])[1]
		r.second, r.nanoseconds = second.value, second.nanoseconds
	}
	if meridian := r.take("P"); meridian != nil {
		r.malformed = r.malformed || r.hour < 1 || r.hour > 12
		r.hour = r.hour%12 + meridian[0].value
	} else if r.offset() {
		r.zones++
	}
	return true
}

// offset reads a correction to the zone, of at most a day: +HH, +HHMM or +HH:MM.
func (r *reading) offset() bool {
	signed := r.take("s")
	if signed == nil {
		return false
	}
	number := signed[0]
	hours, minutes := max(number.value, -number.value), 0
	if colon := r.take(":u"); colon != nil {
		minutes = colon[1].value
	} else if number.digits > 2 {
		hours, minutes = hours/100, hours%100
	}
	minutes += 60 * hours
	r.malformed = r.malformed || minutes > 24*60
	if number.negative {
		minutes = -minutes
	}
	r.minutesEast += minutes
	return true
}

func (r *reading) zoneItem() bool {
	zone := r.take("Z")
	if zone == nil {
		return false
	}
	r.zones++
	if r.minutesEast = zone[0].value; strings.HasPrefix(r.kinds, "sU") || !r.offset() {
		r.localName = zone[0].localName
	}
	return true
}

// numberItem reads a number that stands alone: YYYYMMDD, the year of a date that lacks one, HHMM or HH.
func (r *reading) numberItem() bool {
	taken := r.take("u")
	if taken == nil {
		return false
	}
	switch number := taken[0]; {
	case number.digits == len("YYYYMMDD"):
		r.year, r.month, r.day = number.value/10000, number.value/100%100, number.value%100
		r.yearSeen = true
		r.dates++
		r.take("T")
	case r.dates > 0 && !r.yearSeen && (r.times > 0 || number.digits > len("HH")):
		r.setYear(number)
	case number.digits <= len("HH"):
		r.hour = number.value
		r.times++
	case number.digits <= len("HHMM"):
		r.hour, r.minute = number.value/100, number.value%100
		r.times++
	default:
		return false
	}
	return true
}

func (r *reading) resolve(now time.Time) (when time.Time, ok bool) {
	zone := now.Location()
	if r.relativeSeen && r.dates+r.times+r.weekdays == 0 {
		r.hour, r.minute, r.second, r.nanoseconds = now.Hour(), now.Minute(), now.Second(), now.Nanosecond()
		zone = time.FixedZone(now.Zone())
	}
	if r.zones > 0 {
		zone = r.statedZone(now.Location())
	}
	when = time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanoseconds, zone)
	exists := [...]int{when.Year(), int(when.Month()), when.Day(), when.Hour(), when.Minute(), when.Second()} ==
		[...]int{r.year, r.month, r.day, r.hour, r.minute, r.second}
	if r.weekdays > 0 && r.dates == 0 {
		ahead := (r.weekday - int(when.Weekday()) + 7) % 7
		if r.weeks > 0 && ahead != 0 {
			r.weeks--
		}
		when = when.AddDate(0, 0, ahead+7*r.weeks)
	}
	when = addDate(when, r.relative.months, r.relative.days)
	when = time.Unix(when.Unix()+int64(r.relative.seconds), int64(when.Nanosecond()+r.relative.nanoseconds))
	return when, exists && !r.malformed && max(r.dates, r.times, r.weekdays, r.zones) <= 1
}

// statedZone gives a local abbreviation the offset that it had on the date, which may not be today's.
func (r *reading) statedZone(local *time.Location) *time.Location {
	if name, seconds := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, 0, local).Zone(); name == r.localName {
		return time.FixedZone("", seconds)
	}
	return time.FixedZone("", r.minutesEast*60)
}

// addDate keeps the time of day. One that a change of clocks repeats keeps t's
// offset, and one that it skips moves forward.
func addDate(t time.Time, months, days int) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.Zone()
		return time.Duration(seconds) * time.Second
	}
	sameOffset := t.In(time.FixedZone(t.Zone())).AddDate(0, months, days).In(t.Location())
	if offset(sameOffset) == offset(t) {
		return sameOffset
	}
	moved := t.AddDate(0, months, days)
	skipped := sameOffset.Sub(moved) + offset(t) - offset(moved)
	return moved.Add(max(skipped, 0))
}
