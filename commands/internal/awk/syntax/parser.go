package syntax

import "slices"

// maxDepth bounds the nesting of a tree, and so the stack of all that walks it.
const maxDepth = 10000

type parser struct {
	lexer
	program *Program
	// section is BEGIN, END, BEGINFILE, ENDFILE, "function", or empty in a rule.
	section         string
	loops, switches int
	depth, deepest  int
	// printing makes > and | redirections, outside parentheses.
	printing bool
}

// Parse reads a program. Its error is an [*Error].
func Parse(source string, warn func(message string)) (program *Program, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *Error:
			program, err = nil, fault
		default:
			panic(fault)
		}
	}()
	p := parser{lexer: lexer{source: source, line: 1, warn: warn}, program: &Program{Functions: map[string]*Function{}}}
	p.advance()
	for p.skipSeparators(); p.token.kind != tokenEnd; p.skipSeparators() {
		p.item()
	}
	return p.program, nil
}

func (p *parser) sees(symbols ...string) bool {
	return p.token.kind == tokenSymbol && slices.Contains(symbols, p.token.text)
}

func (p *parser) accept(symbols ...string) bool {
	seen := p.sees(symbols...)
	if seen {
		p.advance()
	}
	return seen
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected()
	}
}

func (p *parser) unexpected() {
	switch {
	case p.token.kind == tokenEnd || p.sees("\n"):
		p.fail("unexpected newline or end of string")
	case p.sees("|&"):
		p.fail("two-way pipes are not supported: write to a file in /tmp, and read the command's output with getline")
	}
	p.fail("syntax error")
}

func (p *parser) skipNewlines() {
	for p.accept("\n") {
	}
}

func (p *parser) skipSeparators() {
	for p.accept("\n", ";") {
	}
}

func (p *parser) node(kind Kind, text string, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Kids: kids, Line: p.token.line}
}

// descend counts a level of nesting, and returns the depth to come back to.
func (p *parser) descend() (outer int) {
	if p.depth++; p.depth > maxDepth {
		p.fail("nesting limit of %d exceeded", maxDepth)
	}
	p.deepest = max(p.deepest, p.depth)
	return p.depth - 1
}

func (p *parser) ascend(outer int) { p.depth = outer }

func (p *parser) item() {
	sections := map[string]*[]*Node{"BEGIN": &p.program.Begin, "END": &p.program.End, "BEGINFILE": &p.program.BeginFile, "ENDFILE": &p.program.EndFile}
	p.section = ""
	switch actions := sections[p.token.text]; {
	case p.accept("function", "func"):
		p.function()
	case actions != nil && p.token.kind == tokenSymbol:
		if p.section = p.advance().text; !p.sees("{") {
			p.fail("%s blocks must have an action part", p.section)
		}
		*actions = append(*actions, p.block())
	default:
		p.rule()
	}
}

func (p *parser) rule() {
	var rule Rule
	if !p.sees("{") {
		if rule.Pattern = p.expression(); p.accept(",") {
			p.skipNewlines()
			rule.Until = p.expression()
		}
	}
	if p.sees("{") {
		rule.Action = p.block()
	} else {
		rule.Action = p.node(Print, "", p.node(List, ""), nil)
		p.endStatement()
	}
	p.program.Rules = append(p.program.Rules, rule)
}

func (p *parser) name() string {
	if p.token.kind != tokenName {
		p.unexpected()
	}
	return p.advance().text
}

func (p *parser) function() {
	switch {
	case p.token.kind == tokenBuiltin:
		p.fail("`%s' is a built-in function, it cannot be redefined", p.token.text)
	case p.program.Functions[p.token.text] != nil:
		p.fail("function name `%s' previously defined", p.token.text)
	case p.token.kind == tokenCall:
		p.token.kind = tokenName
	}
	name, function := p.name(), new(Function)
	p.program.Functions[name] = function
	for p.expect("("); !p.accept(")"); {
		if len(function.Parameters) > 0 {
			p.expect(",")
			p.skipNewlines()
		}
		if p.token.text == name || slices.Contains(function.Parameters, p.token.text) {
			p.fail("function `%s': parameter `%s' repeats a name", name, p.token.text)
		}
		function.Parameters = append(function.Parameters, p.name())
	}
	p.skipNewlines()
	p.section, p.deepest = "function", 0
	function.Body = p.block()
	function.Depth = p.deepest
}

func (p *parser) block() *Node {
	p.expect("{")
	block := p.statements()
	p.expect("}")
	return block
}

func (p *parser) statements() *Node {
	block := p.node(Block, "")
	for p.skipSeparators(); !p.sees("}", "case", "default"); p.skipSeparators() {
		block.Kids = append(block.Kids, p.statement())
	}
	return block
}

func (p *parser) atStatementEnd() bool { return p.sees(";", "\n", "}") || p.token.kind == tokenEnd }

func (p *parser) endStatement() {
	if !p.atStatementEnd() {
		p.unexpected()
	}
	p.accept(";")
}

func (p *parser) statement() (statement *Node) {
	defer p.ascend(p.descend())
	p.skipNewlines()
	line := p.token.line
	switch {
	case p.sees("{"):
		statement = p.block()
	case p.accept(";"):
		statement = p.node(Block, "")
	case p.accept("if"):
		statement = p.node(If, "", p.parenthesized(), p.statement(), nil)
		if p.skipNewlines(); p.accept("else") {
			statement.Kids[2] = p.statement()
		}
	case p.accept("while"):
		statement = p.node(For, "", nil, p.parenthesized(), nil, p.loopBody())
	case p.accept("do"):
		body := p.loopBody()
		p.skipNewlines()
		p.expect("while")
		statement = p.node(DoWhile, "", body, p.parenthesized())
	case p.accept("for"):
		statement = p.forLoop()
	case p.accept("switch"):
		statement = p.cases()
	default:
		if statement = p.jump(); statement == nil {
			statement = p.simpleStatement()
		}
		p.endStatement()
	}
	statement.Line = line
	return statement
}

func (p *parser) parenthesized() *Node {
	p.expect("(")
	inner := p.expression()
	p.expect(")")
	return inner
}

func (p *parser) loopBody() *Node {
	p.loops++
	body := p.statement()
	p.loops--
	return body
}

func (p *parser) forLoop() *Node {
	p.expect("(")
	loop := p.node(For, "", nil, nil, nil)
	for i, closer := range []string{";", ";", ")"} {
		if !p.sees(closer) && i == 1 {
			loop.Kids[i] = p.expression()
		} else if !p.sees(closer) {
			loop.Kids[i] = p.simpleStatement()
		}
		if head := loop.Kids[0]; i == 0 && head != nil && head.Kind == In && head.Kids[0].Kind == Variable && p.accept(")") {
			return p.node(ForIn, "", head.Kids[0], head.Kids[1], p.loopBody())
		}
		p.expect(closer)
		p.skipNewlines()
	}
	loop.Kids = append(loop.Kids, p.loopBody())
	return loop
}

func (p *parser) cases() *Node {
	statement := p.node(Switch, "", p.parenthesized())
	p.skipNewlines()
	p.expect("{")
	p.switches++
	for p.skipNewlines(); !p.accept("}"); {
		var label *Node
		if !p.accept("default") {
			p.expect("case")
			if label = p.unary(); !slices.Contains([]Kind{Number, String, Regex, TypedRegex}, label.Kind) {
				p.unexpected()
			}
		}
		p.expect(":")
		statement.Kids = append(statement.Kids, label, p.statements())
	}
	p.switches--
	return statement
}

// jump reads a statement that leaves the flow, or returns nil.
func (p *parser) jump() *Node {
	var kind Kind
	allowed, word := true, p.token.text
	switch {
	case p.sees("break"):
		kind, allowed = Break, p.loops+p.switches > 0
	case p.sees("continue"):
		kind, allowed = Continue, p.loops > 0
	case p.sees("next"):
		kind, allowed = Next, p.section == "" || p.section == "function"
	case p.sees("nextfile"):
		kind, allowed = NextFile, p.section == "" || p.section == "function" || p.section == "BEGINFILE"
	case p.sees("return"):
		kind, allowed = Return, p.section == "function"
	case p.sees("exit"):
		kind = Exit
	default:
		return nil
	}
	if !allowed {
		p.fail("`%s' is not allowed here", word)
	}
	if p.advance(); (kind == Exit || kind == Return) && !p.atStatementEnd() {
		return p.node(kind, "", p.expression())
	}
	return p.node(kind, "", nil)
}

func (p *parser) simpleStatement() *Node {
	switch {
	case p.accept("print"):
		return p.print(Print)
	case p.accept("printf"):
		return p.print(Printf)
	case p.accept("delete"):
		enclosed := p.accept("(")
		statement := p.node(Delete, "", p.variable())
		if enclosed {
			p.expect(")")
		}
		return statement
	}
	return p.expression()
}

func (p *parser) print(kind Kind) *Node {
	p.printing = true
	statement := p.node(kind, "", p.node(List, ""), nil)
	if !p.atStatementEnd() && !p.sees(">", ">>", "|", ")") {
		args := p.expressions()
		if len(args) == 1 && args[0].Kind == List {
			args = args[0].Kids
		}
		statement.Kids[0].Kids = args
	}
	if p.sees(">", ">>", "|") {
		statement.Text = p.advance().text
		statement.Kids[1] = p.binary(levelConcat)
	}
	p.printing = false
	return statement
}
