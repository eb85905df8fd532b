package awk

import (
	"slices"

	"lx/commands/internal/awk/syntax"
)

func (m *machine) scalarIn(c *cell, name string) *cell {
	if c.array != nil {
		m.makeScalar(c, name)
	}
	return c
}

func (m *machine) makeScalar(c *cell, name string) {
	if c.array.settled {
		m.fatalf("attempt to use array `%s' in a scalar context", name)
	}
	c.array = nil
}

func (m *machine) arrayIn(c *cell, name string) *array {
	if !c.isArray() {
		m.makeArray(c, name)
	}
	return c.array
}

func (m *machine) makeArray(c *cell, name string) {
	if c.kind != kindUntyped {
		m.fatalf("attempt to use scalar `%s' as an array", name)
	}
	if c.array == nil {
		m.charge(arrayBytes)
		c.array = new(array)
	}
	c.array.settled = true
}

// element finds or makes an element.
func (m *machine) element(a *array, k key) *cell {
	if found := a.find(k); found != nil {
		return found
	}
	m.charge(elementBytes + len(k.text))
	return a.add(k)
}

func (m *machine) keyOf(v value) key {
	if v.kind != kindNumber {
		k := textKey(v.text)
		k.loose = v.kind == kindInput
		return k
	}
	if index := toInt(v.number); float64(index) == v.number && 0 <= index && index <= maxIndex {
		return key{index: index}
	}
	return textKey(m.numberToText(v.number))
}

// plainGlobal is the cell of n if that is a global variable that can be read with no ado, or nil.
func (c *compiler) plainGlobal(n *syntax.Node) *cell {
	if n.Kind != syntax.Variable || n.Text == "NF" || slices.Contains(c.parameters, n.Text) {
		return nil
	}
	if c.functions[n.Text] != nil {
		c.reject(n, "function `%s' called with space between name and `(',\nor used as a variable or an array", n.Text)
	}
	if n.Text == "SYMTAB" || n.Text == "FUNCTAB" {
		c.reject(n, "%s is not supported", n.Text)
	}
	return c.global(n.Text)
}

func isFieldCount(n *syntax.Node) bool { return n.Kind == syntax.Variable && n.Text == "NF" }

// cell compiles a variable or an element, whatever it holds.
func (c *compiler) cell(n *syntax.Node) func() *cell {
	m := c.machine
	if global := c.plainGlobal(n); global != nil {
		return func() *cell { return global }
	}
	if isFieldCount(n) {
		scratch := new(cell)
		return func() *cell {
			scratch.value = number(float64(m.fieldCount()))
			return scratch
		}
	}
	if n.Kind == syntax.Variable {
		slot := slices.Index(c.parameters, n.Text)
		return func() *cell { return &m.locals[slot] }
	}
	array, subscript := c.array(n.Kids[0]), c.key(n.Kids[1])
	return func() *cell { return m.element(array(), subscript()) }
}

func isCell(n *syntax.Node) bool { return n.Kind == syntax.Variable || n.Kind == syntax.Element }

func (c *compiler) array(n *syntax.Node) func() *array {
	m, name := c.machine, n.Text
	if !isCell(n) {
		return func() *array {
			m.fatalf("attempt to use a scalar value as array")
			return nil
		}
	}
	if global := c.plainGlobal(n); global != nil {
		return func() *array { return m.arrayIn(global, name) }
	}
	locate := c.cell(n)
	return func() *array { return m.arrayIn(locate(), name) }
}

func (c *compiler) key(n *syntax.Node) func() key {
	m := c.machine
	if n.Kind != syntax.List {
		subscript := c.value(n)
		return func() key { return m.keyOf(subscript()) }
	}
	parts := []*syntax.Node{n.Kids[0]}
	for _, part := range n.Kids[1:] {
		parts = append(parts, &syntax.Node{Kind: syntax.Variable, Text: "SUBSEP"}, part)
	}
	joined := c.concat(parts)
	return func() key { return textKey(joined()) }
}

// place is somewhere to assign. Change the cell that locate gives, run nothing
// of the program meanwhile, and then call commit.
type place struct {
	locate func() *cell
	// after is nil where the cell is the real thing.
	after func(*cell)
}

func (p *place) commit(c *cell) {
	if p.after != nil {
		p.after(c)
	}
}

func (c *compiler) place(n *syntax.Node) *place {
	m, name := c.machine, n.Text
	if n.Kind == syntax.Field {
		index, scratch, located := c.number(n.Kids[0]), new(cell), 0
		return &place{
			locate: func() *cell {
				located = toInt(index())
				m.reachField(located)
				scratch.value = m.field(located)
				return scratch
			},
			after: func(c *cell) { m.setField(located, c.value) },
		}
	}
	p := new(place)
	if global := c.plainGlobal(n); global != nil {
		p.locate = func() *cell { return m.scalarIn(global, name) }
	} else {
		locate := c.cell(n)
		p.locate = func() *cell { return m.scalarIn(locate(), name) }
	}
	if n.Kind == syntax.Variable && !slices.Contains(c.parameters, name) {
		p.after = m.afterAssigning(name)
	}
	return p
}

// store compiles the writing of a value to n.
func (c *compiler) store(n *syntax.Node) func(value) {
	m, target, lasting := c.machine, c.place(n), n.Kind == syntax.Element
	return func(v value) {
		if lasting && v.text != "" {
			v = m.keep(v)
		}
		v.kind = max(v.kind, kindUnassigned)
		located := target.locate()
		located.value = v
		target.commit(located)
	}
}

// setNumber spares the garbage collector a pointer write where it can.
func (c *cell) setNumber(n float64) {
	if c.kind != kindNumber {
		c.text, c.kind = "", kindNumber
	}
	c.number = n
}

// assignNumber compiles an assignment whose value is a number, such as x = 1, x += y or ++x.
func (c *compiler) assignNumber(n *syntax.Node) func() float64 {
	target := c.place(n.Kids[0])
	if n.Kind != syntax.Assign {
		return c.step(n, target)
	}
	operand := c.number(n.Kids[1])
	var operate func(a, b float64) float64
	if n.Text != "" {
		operate = c.operation(n.Text)
	}
	return func() float64 {
		result := operand()
		located := target.locate()
		if operate != nil {
			result = operate(located.toNumber(), result)
		}
		located.setNumber(result)
		target.commit(located)
		return result
	}
}

func (c *compiler) step(n *syntax.Node, target *place) func() float64 {
	by, early := n.Number, n.Kind == syntax.PreStep
	return func() float64 {
		located := target.locate()
		before := located.toNumber()
		located.setNumber(before + by)
		if target.commit(located); early {
			return before + by
		}
		return before
	}
}

func (c *compiler) assign(n *syntax.Node) func() value {
	target, source := n.Kids[0], n.Kids[1]
	if source.Kind == syntax.Concat && isCell(target) && source.Kids[0].Kind == target.Kind && source.Kids[0].Text == target.Text {
		return c.extension(target, source.Kids)
	}
	compute, store := c.value(source), c.store(target)
	return func() value {
		v := compute()
		store(v)
		return v
	}
}

// extension compiles s = s MORE, or the same for an element, so that building a long string is linear.
func (c *compiler) extension(n *syntax.Node, parts []*syntax.Node) func() value {
	m, head, tail, target := c.machine, c.text(parts[0]), c.concat(parts[1:]), c.place(n)
	m.joiner.Charge = m.charge
	return func() value {
		old, more := head(), tail()
		v := text(m.joiner.Join(old, more))
		if old == "" {
			v = m.keep(v)
		}
		located := target.locate()
		located.value = v
		target.commit(located)
		return v
	}
}
