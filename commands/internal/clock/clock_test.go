package clock

import (
	"testing"
	"time"
)

func TestItemsRelativeToNow(t *testing.T) {
	friday := time.Date(2025, 3, 14, 9, 15, 30, 0, time.UTC)
	for text, want := range map[string]string{
		"":                 "03-14 00:00:00",
		"now":              "03-14 09:15:30",
		"2 days ago":       "03-12 09:15:30",
		"yesterday 5pm":    "03-13 17:00:00",
		"friday":           "03-14 00:00:00",
		"last friday":      "03-07 00:00:00",
		"next friday":      "03-21 00:00:00",
		"next monday":      "03-17 00:00:00",
		"last month":       "02-14 09:15:30",
		"-90 min":          "03-14 07:45:30",
		"1 week 1 day ago": "03-20 09:15:30",
	} {
		if when, err := Parse(text, friday); err != nil || Format("%m-%d %T", when) != want {
			t.Errorf("%q gave %v, %v; want %s", text, when, err, want)
		}
	}
}

func TestEveryNamedZoneLoads(t *testing.T) {
	files, err := zoneFiles()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files.File {
		if _, err := Zone(file.Name); err != nil {
			t.Error(err)
		}
	}
	for _, name := range []string{"Mars/Olympus", "Asia", "../UTC", "/etc/localtime"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestLocalAbbreviationKeepsItsOffset(t *testing.T) {
	zone, _ := Zone("America/New_York")
	when, err := Parse("2025-07-01 12:00 EST", time.Date(2025, 1, 1, 0, 0, 0, 0, zone))
	if got := Format("%R %Z", when); err != nil || got != "13:00 EDT" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestPrintedDatesReadBackInAnySeason(t *testing.T) {
	for _, name := range []string{"Australia/Sydney", "Europe/Dublin", "Asia/Jerusalem", "Europe/Moscow", "America/New_York"} {
		zone, _ := Zone(name)
		for month := time.January; month <= time.December; month++ {
			for _, want := range []time.Time{time.Date(2012, 1, 9, 12, 0, 0, 0, zone), time.Date(2025, 7, 9, 12, 0, 0, 0, zone)} {
				text := want.Format(time.UnixDate)
				if got, err := Parse(text, time.Date(2025, month, 1, 0, 0, 0, 0, zone)); err != nil || !got.Equal(want) {
					t.Errorf("%s in %s, in %s, gave %v, %v", text, name, month, got, err)
				}
			}
		}
	}
}

func FuzzParseAndFormat(f *testing.F) {
	f.Add("2025-03-14T09:15:00.5+08:00 2 days ago", "%-5d %:z %3N %^b")
	f.Add(`TZ="CST-8" last fri, 5 pm`, "%E%")
	f.Fuzz(func(t *testing.T, text, layout string) {
		when, err := Parse(text, time.Unix(0, 0).UTC())
		Format(layout, when)
		if again, _ := Parse(Format("%F %T.%N", when), when); err == nil && when.Year() > 0 && when.Year() < 9999 && !again.Equal(when) {
			t.Errorf("%q gave %v, which reads back as %v", text, when, again)
		}
	})
}
