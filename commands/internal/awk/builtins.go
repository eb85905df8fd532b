package awk

import (
	"cmp"
	"math"
	"strings"

	"lx/commands/internal/awk/syntax"
)

func builtinShape(name string) shape {
	switch name {
	case "substr", "sprintf", "tolower", "toupper", "gensub", "strftime", "typeof":
		return textShape
	}
	return numberShape
}

// optional compiles argument i of a call, or stands in for one that was left out.
func optional[T any](call *syntax.Node, i int, compile func(*syntax.Node) func() T, missing T) func() T {
	if i < len(call.Kids) {
		return compile(call.Kids[i])
	}
	return constant(missing)
}

// orRecord is argument i of a call, which is $0 if left out.
func orRecord(call *syntax.Node, i int) *syntax.Node {
	if i < len(call.Kids) {
		return ungrouped(call.Kids[i])
	}
	return wholeRecordNode()
}

func (c *compiler) textBuiltin(n *syntax.Node) func() string {
	m, args := c.machine, n.Kids
	switch n.Text {
	case "substr":
		s, position, count := c.text(args[0]), c.number(args[1]), optional(n, 2, c.number, math.Inf(1))
		return func() string { return m.substring(s(), max(toInt(position()), 1)-1, toInt(count())) }
	case "sprintf":
		compose := c.formatting(args)
		return func() string {
			start := len(m.buffer)
			compose()
			return m.takeBuffer(start)
		}
	case "tolower":
		s := c.text(args[0])
		return func() string { return m.lower(s()) }
	case "toupper":
		s := c.text(args[0])
		return func() string { return m.upper(s()) }
	case "gensub":
		return c.gensub(n)
	case "strftime":
		return c.strftime(n)
	}
	return c.typeOf(args[0])
}

func (c *compiler) numberBuiltin(n *syntax.Node) func() float64 {
	m, args := c.machine, n.Kids
	switch n.Text {
	case "length":
		return c.lengthOf(orRecord(n, 0))
	case "index":
		s, part := c.text(args[0]), c.text(args[1])
		return func() float64 { return float64(m.index(s(), part())) }
	case "match":
		s, pattern, captures := c.text(args[0]), c.pattern(args[1]), optional(n, 2, c.array, nil)
		return func() float64 {
			subject := s()
			return m.match(pattern(), subject, captures())
		}
	case "sub", "gsub":
		return c.sub(n)
	case "split", "patsplit":
		return c.splitting(n)
	case "asort", "asorti":
		return c.sorting(n)
	case "isarray":
		subject := c.argument(args[0])
		return func() float64 {
			passed := subject()
			return truth(passed.isArray())
		}
	case "close":
		name := c.text(args[0])
		return func() float64 { return float64(m.close(name())) }
	case "fflush":
		name := optional(n, 0, c.text, "")
		return func() float64 { return float64(m.flush(name())) }
	case "system":
		script := c.text(args[0])
		return func() float64 {
			child := m.child(script())
			m.flushAll()
			return float64(m.exec(child))
		}
	}
	return c.mathBuiltin(n)
}

func (c *compiler) lengthOf(n *syntax.Node) func() float64 {
	m := c.machine
	if !isCell(n) {
		s := c.text(n)
		return func() float64 { return float64(m.length(s())) }
	}
	locate := c.cell(n)
	return func() float64 {
		located := locate()
		if located.isArray() {
			return float64(located.array.count)
		}
		return float64(m.length(m.toText(located.value)))
	}
}

func (c *compiler) typeOf(n *syntax.Node) func() string {
	subject := c.argument(n)
	return func() string {
		passed := subject()
		switch _, isNumber := passed.numeric(); {
		case passed.isArray():
			return "array"
		case passed.kind == kindInput && isNumber:
			return "strnum"
		case n.Kind == syntax.Field && passed.value == text(""):
			return "unassigned"
		}
		return [...]string{"untyped", "unassigned", "number", "string", "string", "regexp"}[passed.kind]
	}
}

func (c *compiler) sub(n *syntax.Node) func() float64 {
	m, pattern, replacement, subject := c.machine, c.pattern(n.Kids[0]), c.text(n.Kids[1]), orRecord(n, 2)
	only := int(truth(n.Text == "sub"))
	var target *place
	switch {
	case subject.Assignable():
		target = c.place(subject)
	case subject.Kind == syntax.String:
		target = &place{locate: func() *cell { return &cell{value: text(subject.Text)} }}
	default:
		c.reject(n, "%s third parameter is not a changeable object", n.Text)
	}
	return func() float64 {
		s := substitution{pattern: pattern(), replacement: replacement(), only: only}
		located := target.locate()
		result, replaced := m.substitute(s, m.toText(located.value))
		if replaced > 0 {
			located.value = text(result)
			target.commit(located)
		}
		return float64(replaced)
	}
}

func (c *compiler) gensub(n *syntax.Node) func() string {
	m, pattern, replacement, which, subject := c.machine, c.pattern(n.Kids[0]), c.text(n.Kids[1]), c.value(n.Kids[2]), c.text(orRecord(n, 3))
	return func() string {
		s := substitution{pattern: pattern(), replacement: replacement(), general: true}
		if how := which(); !strings.HasPrefix(how.text, "g") && !strings.HasPrefix(how.text, "G") {
			if s.only = max(toInt(how.toNumber()), 1); how.toNumber() <= 0 {
				m.warnf("gensub: third argument `%s' treated as 1", m.toText(how))
			}
		}
		result, _ := m.substitute(s, subject())
		return result
	}
}

func (c *compiler) splitting(n *syntax.Node) func() float64 {
	m, s, fields, separators := c.machine, c.text(n.Kids[0]), c.array(n.Kids[1]), optional(n, 3, c.array, nil)
	byFields := n.Text == "patsplit"
	rule := &syntax.Node{Kind: syntax.Variable, Text: "FS"}
	if byFields {
		rule.Text = "FPAT"
	}
	if len(n.Kids) > 2 {
		rule = ungrouped(n.Kids[2])
	}
	if rule.Kind == syntax.Regex {
		c.constantPattern(rule)
		rule = &syntax.Node{Kind: syntax.TypedRegex, Text: rule.Text}
	}
	setting := c.value(rule)
	return func() float64 {
		subject, into, chosen, between := s(), fields(), setting(), separators()
		if into == between {
			m.fatalf("%s: cannot use the same array for second and fourth args", n.Text)
		}
		how := m.splitterFor(chosen)
		if byFields {
			how = splitter{mode: byPattern, pattern: m.patternOf(m.toText(chosen))}
		}
		return float64(m.splitInto(&how, subject, into, between))
	}
}

func (c *compiler) sorting(n *syntax.Node) func() float64 {
	m, source, destination, how := c.machine, c.array(n.Kids[0]), optional(n, 1, c.array, nil), optional(n, 2, c.text, "")
	indices, usual := n.Text == "asorti", "@val_type_asc"
	if indices {
		usual = "@ind_str_asc"
	}
	return func() float64 {
		from := source()
		return float64(m.sortInto(from, cmp.Or(destination(), from), cmp.Or(how(), usual), indices))
	}
}
