package wordindex

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"lx/internal/search/passage"
	"lx/internal/search/words"
)

var le = binary.LittleEndian

// The units that each page starts with. Its passages follow.
const (
	NameUnit = iota
	TitleUnit
	FirstPassage
)

// Garbled is the term of the pages that are not all UTF-8, such as those in GBK.
const Garbled = "\x02"

// Count says how a term occurs in a unit: how often in its text, in quarters, and whether in its headings.
type Count uint8

// The parts of a Count.
const (
	// InHeading marks the unit's own heading, or the whole of a name or title. InTrail marks a heading above.
	InHeading Count = 1 << 6
	InTrail   Count = 1 << 7

	quarters Count = InHeading - 1
	// once is a term that a reader sees. One in a link's target counts for a quarter.
	once, hidden Count = 4, 1
)

// Times is how often the term is in the unit's text.
func (c Count) Times() float64 { return float64(c&quarters) / float64(once) }

// Plus joins two counts of one unit.
func (c Count) Plus(other Count) Count {
	return (c|other)&^quarters | min(c&quarters+other&quarters, quarters)
}

// Posting is a unit that holds a term.
type Posting struct {
	Unit  uint32
	Count Count
}

// Role is what a passage is to its page.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	FrontMatter
	// Opening is the first passage after any front matter.
	Opening
	// BareHeading has no text under its heading.
	BareHeading
)

// Unit is a unit's length in steps of 16 bytes, and then a byte with its Role below the count of words in its heading.
type Unit [2]byte

const lengthStep = 16

func newUnit(length int, role Role, headingWords int) Unit {
	return Unit{byte(min(length/lengthStep, 255)), byte(role) | byte(min(headingWords, 63))<<2}
}

// Length is the passage's length in bytes, roughly.
func (u Unit) Length() int { return int(u[0]) * lengthStep }

// Role is what the passage is to its page.
func (u Unit) Role() Role { return Role(u[1] & 3) }

// HeadingWords counts the words and pairs that say something in the unit's heading.
func (u Unit) HeadingWords() int { return int(u[1] >> 2) }

// Pages is the tables that describe some pages, as they are stored.
type Pages struct{ units, unitEnds, lengths, sums []byte }

// Len is the number of pages.
func (p *Pages) Len() int { return len(p.unitEnds) / 4 }

// UnitCount is the number of units in all pages.
func (p *Pages) UnitCount() int { return len(p.units) / 2 }

// Unit describes a unit.
func (p *Pages) Unit(number uint32) Unit { return Unit(p.units[2*number:]) }

// Units returns the number of a page's first unit, and of the first after its last.
func (p *Pages) Units(page int) (first, end uint32) {
	if page > 0 {
		first = le.Uint32(p.unitEnds[4*page-4:])
	}
	return first, le.Uint32(p.unitEnds[4*page:])
}

// Of returns the page that has a unit. The search starts at an earlier page, as units mostly come in order.
func (p *Pages) Of(unit uint32, from int) int {
	step := 1
	for ; from+step <= p.Len() && le.Uint32(p.unitEnds[4*(from+step-1):]) <= unit; step *= 2 {
		from += step
	}
	for step /= 2; step > 0; step /= 2 {
		if from+step <= p.Len() && le.Uint32(p.unitEnds[4*(from+step-1):]) <= unit {
			from += step
		}
	}
	return from
}

// Length is the length of a page's text.
func (p *Pages) Length(page int) int { return int(le.Uint32(p.lengths[4*page:])) }

// Sum is a page's [passage.Sum], or 0 if it is a document in which no text could be read.
func (p *Pages) Sum(page int) uint64 { return le.Uint64(p.sums[8*page:]) }

// add takes a page's units, and returns the number of the first.
func (p *Pages) add(units []Unit, length int, sum uint64) (first uint32) {
	first = uint32(p.UnitCount())
	for _, unit := range units {
		p.units = append(p.units, unit[:]...)
	}
	p.unitEnds = le.AppendUint32(p.unitEnds, uint32(p.UnitCount()))
	p.lengths, p.sums = le.AppendUint32(p.lengths, uint32(length)), le.AppendUint64(p.sums, sum)
	return first
}

// analyzer finds the terms of each unit of a page. It serves one goroutine.
type analyzer struct {
	scanner words.Scanner
	// wants, unless nil, spares the work of stemming most words.
	wants func(token []byte) bool
	// signs are terms that no scanner gives, such as => or an emoji.
	signs []string
}

// analyze visits the terms of a page, unit by unit, and returns the units.
func (a *analyzer) analyze(name string, text []byte, passages []passage.Passage, visit func(unit uint32, term []byte, count Count)) (units []Unit) {
	headingWords := 0
	scan := func(text []byte, count Count) {
		for _, sign := range a.signs {
			for range min(bytes.Count(text, []byte(sign)), int(quarters)) {
				visit(uint32(len(units)), []byte(sign), count)
			}
		}
		a.scanner.Scan(text, func(t words.Token) {
			if count == InHeading && saysSomething(t) {
				headingWords++
			}
			switch {
			case a.wants != nil && !a.wants(t.Text):
			case t.Hidden:
				visit(uint32(len(units)), t.Term(), hidden)
			default:
				visit(uint32(len(units)), t.Term(), count)
			}
		})
	}
	end := func(length int, role Role) {
		units = append(units, newUnit(length, role, headingWords))
		headingWords = 0
	}
	if !utf8.Valid(text) {
		visit(NameUnit, []byte(Garbled), once)
	}
	title := passage.Title(name, text)
	for _, label := range []string{passage.Stem(name), title} {
		scan([]byte(label), InHeading)
		end(0, Ordinary)
	}
	opened := false
	for _, p := range passages {
		for depth, heading := range p.Trail {
			switch {
			case depth == len(p.Trail)-1 && p.HasHeading():
				scan([]byte(p.Name), InHeading)
				if heading != p.Name {
					scan([]byte(heading), InTrail)
				}
			case heading != title: // The title counts for every passage already.
				scan([]byte(heading), InTrail)
			}
		}
		scan(text[p.Body:p.End], once)
		role := Ordinary
		switch {
		case p.FrontMatter:
			role = FrontMatter
		case len(bytes.TrimSpace(text[p.Body:p.End])) == 0:
			role = BareHeading
		case !opened:
			role, opened = Opening, true
		}
		end(p.End-p.Start, role)
	}
	return units
}

// saysSomething reports whether a question must have a token, to be said to match all of a heading.
func saysSomething(t words.Token) bool {
	return t.Kind == words.Pair || t.Kind == words.Word && t.Text[0] > '9' && !words.IsStopWord(string(t.Text))
}
