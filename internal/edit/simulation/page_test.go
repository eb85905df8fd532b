package simulation

import (
	"regexp"
	"slices"
	"strings"
)

// page is a text as lines, without their newlines.
type page []string

func pageOf(text string) page {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func (p page) String() string { return strings.Join(p, "\n") + "\n" }

// fact is one thing that a page says: the value of a field of a numbered thing.
type fact struct{ thing, field, value string }

// The fields that every thing has.
const (
	fieldName    = "name"
	fieldSection = "section"
)

type kind int

const (
	section kind = iota
	item
	row
)

// thing is a section, list item or row, on the lines from start up to end.
type thing struct {
	kind       kind
	number     string
	start, end int
}

// slot is where the value of a fact stands.
type slot struct {
	fact
	line int
}

var (
	startsThing = regexp.MustCompile(`^(## Service|- Request|\| acct)[ -](\d+)([^|]*)`)
	holdsField  = regexp.MustCompile(`^ *(?:- (?:\[ \] )?)?(\w+(?: \d+)?): (.*)$`)
)

// frame has the lines of the template that say nothing.
var frame = []string{"", "### Risks", callout, "</callout>", tableHead, tableRule}

const (
	callout   = `<callout icon="1f4a1" color="#E0F0FF">`
	tableHead = "| name | access | team |"
	tableRule = "| --- | --- | --- |"
)

// read lists what a page holds. A line that the template cannot explain is a fact too, which nobody wrote.
func (p page) read() (things []thing, slots []slot) {
	inSection, inItem, under := -1, -1, ""
	for i, line := range p {
		note := func(thing, field, value string) { slots = append(slots, slot{fact{thing, field, value}, i}) }
		owner := ""
		if inSection >= 0 {
			owner = things[inSection].number
		}
		if !strings.HasPrefix(line, "  ") {
			inItem = -1
		}
		start, field := startsThing.FindStringSubmatch(line), holdsField.FindStringSubmatch(line)
		switch {
		case start != nil:
			t := thing{kind(strings.IndexByte("#-|", line[0])), start[2], i, i + 1}
			note(t.number, fieldName, strings.TrimSpace(start[3]))
			switch t.kind {
			case section:
				inSection, under = len(things), ""
			case item:
				inItem = len(things)
				note(t.number, fieldSection, owner+under)
			case row:
				cells := append(strings.Split(line, "|"), "", "")
				note(t.number, fieldSection, owner+under)
				note(t.number, "access", strings.TrimSpace(cells[2]))
				note(t.number, "team", strings.TrimSpace(cells[3]))
			}
			things = append(things, t)
		case field != nil && inItem >= 0:
			note(things[inItem].number, field[1], field[2])
			things[inItem].end = i + 1
		case field != nil:
			note(owner+under, field[1], field[2])
		case line == "### Risks":
			under = " risks"
		case !slices.Contains(frame, line):
			note(owner, "stray", line)
		}
		if inSection >= 0 && line != "" {
			things[inSection].end = i + 1
		}
	}
	return things, slots
}

// facts counts how often the page says each thing.
func (p page) facts() map[fact]int {
	_, slots := p.read()
	counts := map[fact]int{}
	for _, s := range slots {
		counts[s.fact]++
	}
	return counts
}

// without lists the facts of a that b lacks.
func without(a, b map[fact]int) (missing []fact) {
	for f := range a {
		if b[f] == 0 {
			missing = append(missing, f)
		}
	}
	slices.SortFunc(missing, func(x, y fact) int {
		return strings.Compare(x.thing+x.field+x.value, y.thing+y.field+y.value)
	})
	return missing
}
