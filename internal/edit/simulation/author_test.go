package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// author makes pages and edits them. It never uses a number twice.
type author struct {
	*rand.Rand
	last int
	// moved has the things that an edit has moved.
	moved map[string]bool
}

func newAuthor(seed uint64) *author {
	return &author{Rand: rand.New(rand.NewPCG(seed, 0)), last: 10, moved: map[string]bool{}}
}

func pick[T any](a *author, list ...T) T { return list[a.IntN(len(list))] }

func (a *author) number() int {
	a.last++
	return a.last
}

func (a *author) word() string { return fmt.Sprint("w", a.number()) }

func (a *author) page(sections int) page {
	p := a.make(section)
	for range sections - 1 {
		p = slices.Concat(p, page{""}, a.make(section))
	}
	return p
}

func (a *author) make(k kind) page {
	switch k {
	case item:
		return page{fmt.Sprint("- Request ", a.number()), "  - State: pending", "  - Reviewer: none"}
	case row:
		return page{fmt.Sprintf("| acct-%d | %s | %s |", a.number(), pick(a, "pending", "pending", "denied"), pick(a, "dev", "dev", "ops"))}
	}
	p := page{fmt.Sprint("## Service ", a.number()), "", "Status: " + pick(a, "open", "open", "closed"), "", "Owner: TBD", ""}
	for range 1 + a.IntN(2) {
		p = append(p, a.make(item)...)
	}
	if a.IntN(3) == 0 {
		p = append(p, "", callout, "    Note: none", "</callout>")
	}
	p = append(p, "", tableHead, tableRule)
	for range 1 + a.IntN(3) {
		p = append(p, a.make(row)...)
	}
	if a.IntN(2) == 0 {
		p = append(p, "", "### Risks", "", "Owner: TBD", "", "- [ ] Review: due")
	}
	return p
}

// An edit returns a changed copy of a page, or the page itself if it has nothing to edit that way.
type edit func(*author, page) page

var (
	inPlace  = []edit{(*author).set, (*author).set, (*author).set, (*author).set, (*author).add, (*author).remove, (*author).log}
	reshapes = []edit{(*author).move, (*author).move, (*author).replace, (*author).add, (*author).remove}
	anyEdit  = slices.Concat(inPlace, reshapes)
)

// set gives a field a new value, or adds a word to a name.
func (a *author) set(p page) page {
	_, slots := p.read()
	slots = slices.DeleteFunc(slots, func(s slot) bool { return s.field == fieldSection || s.field == "stray" })
	if len(slots) == 0 {
		return p
	}
	return p.with(pick(a, slots...), a.word())
}

func (p page) with(s slot, word string) page {
	p = slices.Clone(p)
	line := p[s.line]
	switch {
	case strings.HasPrefix(line, "|"):
		cells, column := strings.Split(line, "|"), 1+slices.Index([]string{fieldName, "access", "team"}, s.field)
		if s.field != fieldName {
			cells[column] = " "
		}
		cells[column] += word + " "
		p[s.line] = strings.Join(cells, "|")
	case s.field == fieldName:
		p[s.line] += " " + word
	default:
		p[s.line] = strings.TrimSuffix(line, s.value) + word
	}
	return p
}

// log adds a paragraph at the end of a section.
func (a *author) log(p page) page {
	t, ok := a.choose(p, section)
	if !ok {
		return p
	}
	return slices.Insert(slices.Clone(p), t.end, a.logEntry()...)
}

func (a *author) logEntry() page { return page{"", fmt.Sprintf("Log %d: checked", a.number())} }

func (a *author) anyKind() kind { return pick(a, section, item, row) }

func (a *author) choose(p page, k kind) (thing, bool) {
	things, _ := p.read()
	things = slices.DeleteFunc(things, func(t thing) bool { return t.kind != k })
	if len(things) == 0 {
		return thing{}, false
	}
	return pick(a, things...), true
}

func (a *author) add(p page) page {
	k := a.anyKind()
	return a.insert(p, k, a.make(k))
}

// insert puts lines before or after a thing of their kind.
func (a *author) insert(p page, k kind, lines page) page {
	t, ok := a.choose(p, k)
	if !ok {
		return p
	}
	var gap page
	if k == section {
		gap = page{""}
	}
	if a.IntN(2) == 0 {
		return slices.Concat(p[:t.start], lines, gap, p[t.start:])
	}
	return slices.Concat(p[:t.end], gap, lines, p[t.end:])
}

// cut takes a thing out, unless it is the last of its page, list or table.
func (a *author) cut(p page) (rest page, t thing, ok bool) {
	t, ok = a.choose(p, a.anyKind())
	things, _ := p.read()
	beside := func(other thing) bool {
		return other.kind == t.kind && other != t && (t.kind == section || other.end == t.start || other.start == t.end)
	}
	if !ok || !slices.ContainsFunc(things, beside) {
		return p, t, false
	}
	start, end := t.start, t.end
	if t.kind == section && start > 0 {
		start--
	} else if t.kind == section {
		end++
	}
	return slices.Concat(p[:start], p[end:]), t, true
}

func (a *author) remove(p page) page {
	rest, _, _ := a.cut(p)
	return rest
}

// move takes a thing elsewhere. Each moves once at most, so that no fact is true, then false, and then true again.
func (a *author) move(p page) page {
	rest, t, ok := a.cut(p)
	if !ok || a.moved[t.number] {
		return p
	}
	a.moved[t.number] = true
	return a.insert(rest, t.kind, p[t.start:t.end])
}

// replace deletes a thing, and makes another from the template in its very place.
func (a *author) replace(p page) page {
	t, ok := a.choose(p, a.anyKind())
	if !ok {
		return p
	}
	return slices.Concat(p[:t.start], a.make(t.kind), p[t.end:])
}
