package clock

import (
	"archive/zip"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"lx/commands/command"
)

// database is IANA's time zone database (public domain), as Go ships it.
// time.LoadLocation cannot serve, even with time/tzdata: it reads the host's files first.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip .
//go:embed zoneinfo.zip
var database string

var zoneFiles = sync.OnceValues(func() (*zip.Reader, error) {
	return zip.NewReader(strings.NewReader(database), int64(len(database)))
})

// Now is the present, in the zone of the call's TZ variable.
func Now(c *command.Call) (time.Time, error) {
	zone, err := Zone(c.Getenv("TZ"))
	return time.Now().In(zone), err
}

// Zone is the time zone that a value of TZ names: an IANA name such as
// Asia/Shanghai, or a POSIX rule such as CST-8. With an error it is UTC.
func Zone(tz string) (*time.Location, error) {
	name := strings.TrimPrefix(tz, ":")
	if name == "" || name == "UTC" {
		return time.UTC, nil
	}
	files, err := zoneFiles()
	if err != nil {
		return time.UTC, err
	}
	if data, err := fs.ReadFile(files, name); err == nil {
		return time.LoadLocationFromTZData(name, data)
	}
	if !posixRule().MatchString(name) {
		return time.UTC, fmt.Errorf("unknown time zone %s: use a name such as Asia/Shanghai, or a POSIX rule such as CST-8", command.Quote(tz))
	}
	return time.LoadLocationFromTZData(name, zoneFile(name))
}

var posixRule = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `([A-Za-z]{3,}|<[-+\w]{3,}>)`
		offset = `[-+]?\d{1,3}(:[0-5]?\d){0,2}`
		change = `,(J?\d{1,3}|M(1[0-2]|[1-9])\.[1-5]\.[0-6])(/` + offset + `)?`
	)
	return regexp.MustCompile(`^` + name + offset + `(` + name + `(` + offset + `)?(` + change + change + `)?)?$`)
})

// zoneFile wraps a POSIX rule as a TZif file with no transitions, the only form in which package time takes one.
func zoneFile(rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1) // One type of local time,
	block = binary.BigEndian.AppendUint32(block, 1) // and one byte of names.
	block = append(block, make([]byte, 6+1)...)
	return slices.Concat(block, block, []byte("\n"+rule+"\n"))
}
