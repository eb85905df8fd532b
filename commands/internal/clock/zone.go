package clock

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"lx/commands/command"
)

// Now is the present, in the zone of the call's TZ variable.
func Now(c *command.Call) (time.Time, error) {
	zone, err := Zone(c.Getenv("TZ"))
	return time.Now().In(zone), err
}

// Zone is the time zone that a value of TZ names: a common name such as
// Asia/Shanghai, or a POSIX rule such as CST-8. With an error it is UTC.
func Zone(tz string) (*time.Location, error) {
	name := strings.TrimPrefix(tz, ":")
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	rule, _, named := lookUp(name)
	if !named {
		rule = name
	}
	if !posixRule().MatchString(rule) {
		return time.UTC, fmt.Errorf("unknown time zone %s: use a major city, such as Asia/Shanghai, or a POSIX rule, such as CST-8", command.Quote(tz))
	}
	return time.LoadLocationFromTZData(name, zoneFile(rule))
}

// Doubt says why t may be shown with the wrong offset, or is empty. Only today's rule of each zone is known.
func Doubt(t time.Time) string {
	if _, since, named := lookUp(t.Location().String()); named && t.Year() < since {
		return fmt.Sprintf("%s had other rules before %d; today's were used", t.Location(), since)
	}
	return ""
}

var posixRule = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `([A-Za-z]{3,}|<[-+\w]{3,}>)`
		offset = `[-+]?\d{1,3}(:[0-5]?\d){0,2}`
		change = `,(J?\d{1,3}|M(1[0-2]|[1-9])\.[1-5]\.[0-6])(/` + offset + `)?`
	)
	return regexp.MustCompile(`^` + name + offset + `(` + name + `(` + offset + `)?(` + change + change + `)?)?$`)
})

func lookUp(name string) (rule string, since int, found bool) {
	if hours, ok := strings.CutPrefix(name, "Etc/GMT"); ok {
		if west, err := strconv.Atoi(hours); err == nil && west != 0 {
			return fmt.Sprintf("<%+03d>%d", -west, west), 0, true
		}
	}
	for line := range strings.Lines(zones) {
		if !strings.Contains(line, name) {
			continue
		}
		if row := strings.Fields(line); slices.Contains(row[2:], name) {
			since, _ = strconv.Atoi(row[1])
			return row[0], since, true
		}
	}
	return "", 0, false
}

// zoneFile wraps a POSIX rule as a TZif file with no transitions, the only form in which package time takes one.
func zoneFile(rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1) // One type of local time,
	block = binary.BigEndian.AppendUint32(block, 1) // and one byte of names.
	block = append(block, make([]byte, 6+1)...)
	return slices.Concat(block, block, []byte("\n"+rule+"\n"))
}
