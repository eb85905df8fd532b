package awk

import (
	"strings"

	"lx/commands/internal/awk/syntax"
)

// compiler turns a tree into closures.
type compiler struct {
	*machine
	// parameters are those of the function being compiled.
	parameters []string
}

// shape is the type that an expression has whenever it runs.
type shape uint8

const (
	anyShape shape = iota
	numberShape
	textShape
	conditionShape
)

func shapeOf(n *syntax.Node) shape {
	switch n.Kind {
	case syntax.Number, syntax.PreStep, syntax.PostStep, syntax.Negate, syntax.Plus, syntax.Arithmetic, syntax.Getline:
		return numberShape
	case syntax.String, syntax.Concat:
		return textShape
	case syntax.Regex, syntax.Not, syntax.Compare, syntax.Match, syntax.In, syntax.And, syntax.Or:
		return conditionShape
	case syntax.Group:
		return shapeOf(n.Kids[0])
	case syntax.Assign:
		if n.Text != "" || isNumber(n.Kids[1]) {
			return numberShape
		}
	case syntax.Variable:
		if isFieldCount(n) {
			return numberShape
		}
	case syntax.Builtin:
		return builtinShape(n.Text)
	}
	return anyShape
}

func isNumber(n *syntax.Node) bool {
	shape := shapeOf(n)
	return shape == numberShape || shape == conditionShape
}

func ungrouped(n *syntax.Node) *syntax.Node {
	for n.Kind == syntax.Group {
		n = n.Kids[0]
	}
	return n
}

func constant[T any](v T) func() T { return func() T { return v } }

func compileEach[T any](nodes []*syntax.Node, compile func(*syntax.Node) T) []T {
	compiled := make([]T, len(nodes))
	for i, n := range nodes {
		compiled[i] = compile(n)
	}
	return compiled
}

func (c *compiler) value(n *syntax.Node) func() value {
	m := c.machine
	switch n = ungrouped(n); {
	case n.Kind == syntax.Number:
		return constant(number(n.Number))
	case n.Kind == syntax.String:
		return constant(text(n.Text))
	case n.Kind == syntax.TypedRegex:
		return constant(value{kind: kindRegex, text: n.Text})
	case isNumber(n):
		compute := c.number(n)
		return func() value { return number(compute()) }
	case shapeOf(n) == textShape:
		compute := c.text(n)
		return func() value { return text(compute()) }
	}
	switch name := n.Text; n.Kind {
	case syntax.Variable, syntax.Element:
		if global := c.plainGlobal(n); global != nil {
			return func() value { return m.scalarIn(global, name).value }
		}
		locate := c.cell(n)
		return func() value { return m.scalarIn(locate(), name).value }
	case syntax.Field:
		return c.fieldValue(n.Kids[0])
	case syntax.Assign:
		return c.assign(n)
	case syntax.Choice:
		condition, then, otherwise := c.condition(n.Kids[0]), c.value(n.Kids[1]), c.value(n.Kids[2])
		return func() value {
			if condition() {
				return then()
			}
			return otherwise()
		}
	case syntax.Call, syntax.Indirect:
		return c.userCall(n)
	}
	c.reject(n, "syntax error: a list in parentheses needs `in'")
	return nil
}

func (c *compiler) fieldValue(index *syntax.Node) func() value {
	m := c.machine
	if index.Kind == syntax.Number {
		fixed := toInt(index.Number)
		return func() value { return m.field(fixed) }
	}
	compute := c.number(index)
	return func() value { return m.field(toInt(compute())) }
}

func (c *compiler) number(n *syntax.Node) func() float64 {
	m := c.machine
	n = ungrouped(n)
	if global, name := c.plainGlobal(n), n.Text; global != nil {
		return func() float64 {
			if global.kind == kindNumber {
				return global.number
			}
			return m.scalarIn(global, name).toNumber()
		}
	}
	switch shapeOf(n) {
	case conditionShape:
		holds := c.condition(n)
		return func() float64 { return truth(holds()) }
	case anyShape, textShape:
		compute := c.value(n)
		return func() float64 { return compute().toNumber() }
	}
	switch n.Kind {
	case syntax.Number:
		return constant(n.Number)
	case syntax.Variable:
		return func() float64 { return float64(m.fieldCount()) }
	case syntax.Negate:
		operand := c.number(n.Kids[0])
		return func() float64 { return -operand() }
	case syntax.Plus:
		return c.number(n.Kids[0])
	case syntax.Arithmetic:
		return c.arithmetic(n.Text, c.number(n.Kids[0]), c.number(n.Kids[1]))
	case syntax.Getline:
		return c.getline(n)
	case syntax.Builtin:
		return c.numberBuiltin(n)
	}
	return c.assignNumber(n)
}

func (c *compiler) text(n *syntax.Node) func() string {
	m := c.machine
	switch n = ungrouped(n); {
	case n.Kind == syntax.String:
		return constant(n.Text)
	case n.Kind == syntax.Concat:
		return c.concat(n.Kids)
	case shapeOf(n) == textShape:
		return c.textBuiltin(n)
	}
	compute := c.value(n)
	return func() string { return m.toText(compute()) }
}

func (c *compiler) concat(nodes []*syntax.Node) func() string {
	if len(nodes) == 1 {
		return c.text(nodes[0])
	}
	m, parts := c.machine, compileEach(nodes, c.value)
	return func() string {
		start := len(m.buffer)
		for _, part := range parts {
			v := part()
			m.buffer = m.appendValue(m.buffer, v, m.convfmt)
		}
		return m.takeBuffer(start)
	}
}

func (c *compiler) condition(n *syntax.Node) func() bool {
	m := c.machine
	switch n = ungrouped(n); n.Kind {
	case syntax.Regex:
		pattern := c.constantPattern(n)
		return func() bool { return m.isMatch(pattern, m.wholeRecord()) }
	case syntax.Match:
		subject, pattern := c.text(n.Kids[0]), c.pattern(n.Kids[1])
		return func() bool {
			s := subject()
			return m.isMatch(pattern(), s)
		}
	case syntax.Not:
		operand := c.condition(n.Kids[0])
		return func() bool { return !operand() }
	case syntax.And:
		left, right := c.condition(n.Kids[0]), c.condition(n.Kids[1])
		return func() bool { return left() && right() }
	case syntax.Or:
		left, right := c.condition(n.Kids[0]), c.condition(n.Kids[1])
		return func() bool { return left() || right() }
	case syntax.In:
		subscript, array := c.key(n.Kids[0]), c.array(n.Kids[1])
		return func() bool {
			k := subscript()
			return array().find(k) != nil
		}
	case syntax.Compare:
		return c.comparison(n.Text, n.Kids[0], n.Kids[1])
	}
	if isNumber(n) {
		compute := c.number(n)
		return func() bool { return compute() != 0 }
	}
	compute := c.value(n)
	return func() bool { return compute().isTrue() }
}

func (c *compiler) comparison(operator string, left, right *syntax.Node) func() bool {
	m, accepted := c.machine, less|greater|unordered
	if operator != "!=" {
		accepted = 0
		for _, sign := range operator {
			accepted |= less << strings.IndexRune("<=>", sign)
		}
	}
	if isNumber(left) && isNumber(right) {
		a, b := c.number(left), c.number(right)
		return func() bool { return orderOf(a(), b())&accepted != 0 }
	}
	a, b := c.value(left), c.value(right)
	return func() bool {
		x, y := a(), b()
		if x.kind == kindNumber && y.kind == kindNumber {
			return orderOf(x.number, y.number)&accepted != 0
		}
		return m.compare(x, y)&accepted != 0
	}
}

func (c *compiler) constantPattern(n *syntax.Node) *pattern {
	p := c.patternOf(n.Text)
	c.machine.line = n.Line
	compiled, err := c.compilePattern(n.Text)
	c.machine.line = 0
	if err != nil {
		c.reject(n, "%v: /%s/", err, n.Text)
	}
	if !c.ignoreCase {
		p.exact, p.plain = compiled, false // Once compiled, it is faster.
	}
	return p
}

// pattern compiles an operand that is taken as a regular expression.
func (c *compiler) pattern(n *syntax.Node) func() *pattern {
	if n = ungrouped(n); n.Kind == syntax.Regex {
		return constant(c.constantPattern(n))
	}
	m, source := c.machine, c.text(n)
	var last *pattern
	return func() *pattern {
		if s := source(); last == nil || last.source != s {
			last = m.patternOf(s)
		}
		return last
	}
}

func (c *compiler) getline(n *syntax.Node) func() float64 {
	m, redirection := c.machine, n.Text
	store := m.setRecord
	if n.Kids[0] != nil {
		storeValue := c.store(n.Kids[0])
		store = func(line string) { storeValue(input(line)) }
	}
	read := func() (string, float64) {
		if m.main.inSection {
			m.fatalf("non-redirected `getline' invalid inside `BEGINFILE' or `ENDFILE' rule")
		}
		line, ok := m.nextRecord()
		return line, truth(ok)
	}
	if redirection != "" {
		source := c.text(n.Kids[1])
		read = func() (string, float64) { return m.readFrom(redirection, source()) }
	}
	return func() float64 {
		line, result := read()
		if result > 0 {
			store(line)
		}
		return result
	}
}
