package awk

import (
	"slices"

	"lx/commands/internal/awk/syntax"
)

func (c *compiler) rules(rules []syntax.Rule) func() flow {
	steps := make([]step, len(rules))
	for i, rule := range rules {
		steps[i] = step{c.statement(rule.Action), rule.Action.Line}
		if rule.Pattern == nil {
			continue
		}
		selects := c.condition(rule.Pattern)
		if rule.Until != nil {
			selects = between(selects, c.condition(rule.Until))
		}
		steps[i].run = when(selects, steps[i].run)
	}
	return c.sequence(steps)
}

func between(from, until func() bool) func() bool {
	inside := false
	return func() bool {
		if !inside && !from() {
			return false
		}
		inside = !until()
		return true
	}
}

func when(condition func() bool, then func() flow) func() flow {
	return func() flow {
		if condition() {
			return then()
		}
		return flowOn
	}
}

type step struct {
	run  func() flow
	line int
}

func (m *machine) sequence(steps []step) func() flow {
	return func() flow {
		for _, step := range steps {
			m.line = step.line
			if ended := step.run(); ended != flowOn {
				return ended
			}
		}
		return flowOn
	}
}

func (c *compiler) block(statements []*syntax.Node) func() flow {
	return c.sequence(compileEach(statements, func(n *syntax.Node) step { return step{c.statement(n), n.Line} }))
}

func discarding[T any](compute func() T) func() flow {
	return func() flow {
		compute()
		return flowOn
	}
}

func (c *compiler) statement(n *syntax.Node) func() flow {
	if n == nil {
		return constant(flowOn)
	}
	switch n.Kind {
	case syntax.Block:
		if len(n.Kids) == 1 && n.Kids[0].Line == n.Line {
			return c.statement(n.Kids[0])
		}
		return c.block(n.Kids)
	case syntax.Print, syntax.Printf:
		return c.print(n)
	case syntax.If:
		return c.branch(n)
	case syntax.For:
		return c.loop(c.statement(n.Kids[0]), n.Kids[1], n.Kids[2], n.Kids[3], false)
	case syntax.DoWhile:
		return c.loop(constant(flowOn), n.Kids[1], nil, n.Kids[0], true)
	case syntax.ForIn:
		return c.forIn(n)
	case syntax.Switch:
		return c.cases(n)
	case syntax.Delete:
		return c.deletion(n.Kids[0])
	case syntax.Break:
		return constant(flowBreak)
	case syntax.Continue:
		return constant(flowContinue)
	case syntax.Next:
		return constant(flowNext)
	case syntax.NextFile:
		return constant(flowNextFile)
	case syntax.Exit:
		return c.exit(n.Kids[0])
	case syntax.Return:
		return c.returning(n.Kids[0])
	}
	if isNumber(n) {
		return discarding(c.number(n))
	}
	return discarding(c.value(n))
}

func (c *compiler) branch(n *syntax.Node) func() flow {
	condition, then := c.condition(n.Kids[0]), c.statement(n.Kids[1])
	if n.Kids[2] == nil {
		return when(condition, then)
	}
	otherwise := c.statement(n.Kids[2])
	return func() flow {
		if condition() {
			return then()
		}
		return otherwise()
	}
}

// leaving is how a loop or switch ends when its body has ended so.
func leaving(ended flow) flow {
	if ended == flowBreak {
		return flowOn
	}
	return ended
}

func (c *compiler) loop(start func() flow, test, step, body *syntax.Node, atLeastOnce bool) func() flow {
	m, condition, advance, turn := c.machine, constant(true), c.statement(step), c.statement(body)
	if test != nil {
		condition = c.condition(test)
	}
	return func() flow {
		start()
		for more := atLeastOnce || condition(); more; more = condition() {
			if ended := turn(); ended != flowOn && ended != flowContinue {
				return leaving(ended)
			}
			advance()
			m.checkpoint()
		}
		return flowOn
	}
}

func (c *compiler) forIn(n *syntax.Node) func() flow {
	const keyBytes = 32
	m, store, array, turn := c.machine, c.store(n.Kids[0]), c.array(n.Kids[1]), c.statement(n.Kids[2])
	return func() (ended flow) {
		keys := m.loopKeys(array())
		m.charge(keyBytes * len(keys))
		m.loopBytes += keyBytes * len(keys)
		for _, k := range keys {
			store(k.value())
			if ended = turn(); ended == flowContinue {
				ended = flowOn
			} else if ended != flowOn {
				break
			}
			m.checkpoint()
		}
		m.loopBytes -= keyBytes * len(keys)
		return leaving(ended)
	}
}

func (c *compiler) cases(n *syntax.Node) func() flow {
	m, subject := c.machine, c.value(n.Kids[0])
	var tests []func(value) bool
	var bodies []step
	fallback := len(n.Kids) / 2
	for pair := range slices.Chunk(n.Kids[1:], 2) {
		test := func(value) bool { return false }
		switch label := pair[0]; {
		case label == nil:
			fallback = len(bodies)
		case label.Kind == syntax.Regex || label.Kind == syntax.TypedRegex:
			pattern := c.constantPattern(label)
			test = func(v value) bool { return m.isMatch(pattern, m.toText(v)) }
		default:
			wanted := c.value(label)()
			test = func(v value) bool { return m.compare(v, wanted) == equal }
		}
		tests, bodies = append(tests, test), append(bodies, step{c.statement(pair[1]), pair[1].Line})
	}
	return func() flow {
		v := subject()
		first := slices.IndexFunc(tests, func(test func(value) bool) bool { return test(v) })
		if first < 0 {
			first = fallback
		}
		return leaving(m.sequence(bodies[first:])())
	}
}

func (c *compiler) deletion(target *syntax.Node) func() flow {
	if target.Kind == syntax.Variable {
		array := c.array(target)
		return discarding(func() []cell { return array().reset(0) })
	}
	array, subscript := c.array(target.Kids[0]), c.key(target.Kids[1])
	return func() flow {
		array().remove(subscript())
		return flowOn
	}
}

func (c *compiler) exit(status *syntax.Node) func() flow {
	if status == nil {
		return constant(flowExit)
	}
	m, compute := c.machine, c.number(status)
	return func() flow {
		m.status = toInt(compute())
		return flowExit
	}
}

func (c *compiler) returning(result *syntax.Node) func() flow {
	m, compute := c.machine, constant(value{})
	if result != nil {
		compute = c.value(result)
	}
	return func() flow {
		m.result = compute()
		return flowReturn
	}
}
