package calc

import (
	"slices"
	"strings"

	"lx/commands/command"
)

type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
)

type statement func() flow

// parser reads bc's language straight into closures.
type parser struct {
	*calculator
	scanner
	// defining is the function being read, or nil.
	defining       *function
	loops, nesting int
}

// maxNesting keeps the parsers of bc and expr within the stack.
const maxNesting = 10000

// descend counts a level of nesting. Call the result on the way out.
func (p *parser) descend() func() {
	if p.nesting++; p.nesting > maxNesting {
		panic(syntaxError("nesting limit exceeded"))
	}
	if p.defining != nil {
		p.defining.nesting = max(p.defining.nesting, p.nesting)
	}
	return func() { p.nesting-- }
}

func sequence(statements []statement) statement {
	return func() flow {
		for _, run := range statements {
			if ended := run(); ended != flowOn {
				return ended
			}
		}
		return flowOn
	}
}

func doing(work func()) statement {
	return func() flow {
		work()
		return flowOn
	}
}

// topLevel reads a definition, or the statements of one line.
func (p *parser) topLevel() statement {
	p.defining, p.loops, p.nesting = nil, 0, 0
	if p.accept("define") {
		p.define()
		return sequence(nil)
	}
	if p.sees(endOfInput) {
		return sequence(nil)
	}
	return p.statements("\n")
}

func (p *parser) statements(closer string) statement {
	var list []statement
	for !p.accept(closer) {
		if !p.accept(";", "\n") {
			list = append(list, p.statement())
			p.require(p.sees(";", "\n", closer))
		}
	}
	return sequence(list)
}

func (p *parser) name() string {
	const keywords = "define break quit length return for if while sqrt scale ibase obase auto else read halt last void print continue"
	token := p.peek()
	p.require('a' <= token[0] && token[0] <= 'z' && token != endOfInput && (len(token) == 1 || !slices.Contains(strings.Fields(keywords), token)))
	return p.take()
}

func (p *parser) define() {
	f := &function{void: p.accept("void")}
	name := p.name()
	delete(p.functions, name)
	if p.expect("("); !p.accept(")") {
		p.declare(f)
		p.expect(")")
	}
	f.parameters = len(f.locals)
	p.accept("\n")
	p.expect("{")
	for p.accept("\n") {
	}
	if p.accept("auto") {
		p.declare(f)
	}
	p.defining = f
	f.body = p.statements("}")
	p.functions[name] = f
}

func (p *parser) declare(f *function) {
	for more := true; more; more = p.accept(",") {
		declared := local{byReference: p.accept("*")}
		name := p.name()
		if declared.isArray = p.accept("["); declared.isArray {
			p.expect("]")
			name += "[]"
		}
		declared.binding = p.binding(name)
		p.require((declared.isArray || !declared.byReference) && !slices.ContainsFunc(f.locals, func(other local) bool { return other.binding == declared.binding }))
		f.locals = append(f.locals, declared)
	}
}

func (p *parser) statement() statement {
	defer p.descend()()
	switch token := p.peek(); {
	case token[0] == '"':
		p.take()
		return doing(func() { p.write(token[1 : len(token)-1]) })
	case p.accept("{"):
		return p.statements("}")
	case p.accept("quit"):
		panic(command.Exit(0))
	case p.accept("halt"):
		return func() flow { panic(command.Exit(0)) }
	case p.accept("print"):
		return p.print()
	case p.accept("if"):
		return p.branch()
	case p.accept("while"):
		p.expect("(")
		return p.loop(p.optional(""), p.optional(")"), p.optional(""))
	case p.accept("for"):
		p.expect("(")
		return p.loop(p.optional(";"), p.optional(";"), p.optional(")"))
	case p.loops > 0 && p.accept("break"):
		return func() flow { return flowBreak }
	case p.loops > 0 && p.accept("continue"):
		return func() flow { return flowContinue }
	case p.defining != nil && p.accept("return"):
		return p.returning()
	}
	e := p.expression()
	return doing(func() {
		if result := e.value(); e.silent == nil || !e.silent() {
			p.show(result)
			p.write("\n")
		}
	})
}

func (p *parser) returning() statement {
	result := func() decimal { return decimal{} }
	if !p.sees(";", "\n", "}", "else") {
		result = p.expression().value
	}
	return func() flow {
		p.result = result()
		return flowReturn
	}
}

func (p *parser) print() statement {
	var items []statement
	for more := true; more; more = p.accept(",") {
		if p.peek()[0] == '"' {
			text := unescape(strings.Trim(p.take(), `"`))
			items = append(items, doing(func() { p.write(text) }))
		} else {
			value := p.expression().value
			items = append(items, doing(func() { p.show(value()) }))
		}
	}
	return sequence(items)
}

// unescape drops an escape that it does not know, as GNU bc does.
func unescape(text string) (plain string) {
	for {
		before, after, _ := strings.Cut(text, `\`)
		if plain += before; after == "" {
			return plain
		}
		if i := strings.IndexByte(`abfnrtq\`, after[0]); i >= 0 {
			plain += "\a\b\f\n\r\t\"\\"[i : i+1]
		}
		text = after[1:]
	}
}

func (p *parser) body() statement {
	p.accept("\n")
	return p.statement()
}

func (p *parser) branch() statement {
	p.expect("(")
	condition := p.expression().value
	p.expect(")")
	then, otherwise := p.body(), sequence(nil)
	if p.accept("else") {
		otherwise = p.body()
	}
	return func() flow {
		if condition().sign() != 0 {
			return then()
		}
		return otherwise()
	}
}

// optional reads a part of a loop's head up to closer. One that is left out, or has no closer, is 1.
func (p *parser) optional(closer string) func() decimal {
	if closer == "" || p.accept(closer) {
		return func() decimal { return whole(1) }
	}
	value := p.expression().value
	p.expect(closer)
	return value
}

func (p *parser) loop(start, condition, step func() decimal) statement {
	p.loops++
	body := p.body()
	p.loops--
	return func() flow {
		for start(); condition().sign() != 0; step() {
			p.call.Checkpoint()
			switch body() {
			case flowBreak:
				return flowOn
			case flowReturn:
				return flowReturn
			}
		}
		return flowOn
	}
}
