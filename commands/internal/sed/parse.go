package sed

import (
	"strings"

	"lx/internal/base/regex"
)

// instruction is one command of a script.
type instruction struct {
	selector
	name byte
	// operand is a label, a file name or a shell command.
	operand string
	// text is what a, i and c write.
	text []byte
	// number is a jump's target, an exit status or a line width.
	number        int
	substitution  *substitution
	transliterate *transliteration
}

type openBlock struct {
	index int
	// at is where to report that the block never closes.
	at scanner
}

type parser struct {
	*sed
	scanner
	code   []instruction
	blocks []openBlock
	// continues says that the text of an a, i or c goes on in the next piece.
	continues bool
}

// parse adds one piece of script, from the named file or else from the command line.
func (p *parser) parse(file, text string) error {
	if p.expression == 0 && p.file == "" && strings.HasPrefix(text, "#n") {
		p.quiet = true
	}
	if p.file, p.text, p.pos = file, text, 0; file == "" {
		p.expression++
	}
	if p.continues {
		p.readText(&p.code[len(p.code)-1])
	}
	for p.skip(spaces + ";"); p.peek() != end; p.skip(spaces + ";") {
		p.command()
	}
	return p.err
}

// link resolves the labels, once every piece is read.
func (p *parser) link() ([]instruction, error) {
	if len(p.blocks) > 0 {
		at := p.blocks[len(p.blocks)-1].at
		return nil, at.failure("unmatched `{'")
	}
	labels := map[string]int{"": len(p.code)}
	for i := range p.code {
		if p.code[i].name == ':' {
			labels[p.code[i].operand] = i
		}
	}
	for i := range p.code {
		if in := &p.code[i]; in.name == 'b' || in.name == 't' || in.name == 'T' {
			var found bool
			if in.number, found = labels[in.operand]; !found {
				return nil, fatalf("can't find label for jump to `%s'", in.operand)
			}
		}
	}
	return p.code, nil
}

func (p *parser) command() {
	in := instruction{selector: p.selector()}
	name := p.next()
	in.name = byte(name)
	p.checkAddresses(&in)
	switch {
	case name == end:
		p.fail("missing command")
	case p.posix && strings.IndexByte("eFvzQTRW", in.name) >= 0:
		p.fail("unknown command: `%c'", name)
	case name == '#':
		p.until("\n")
	default:
		p.arguments(&in)
		p.code = append(p.code, in)
	}
}

func (p *parser) checkAddresses(in *instruction) {
	switch {
	case in.first.kind == always:
	case in.first.kind == atLine && in.first.line == 0 && in.last.kind != atMatch && (in.name != 'r' || in.last.kind != always):
		p.fail("invalid usage of line address 0")
	case in.name == '#':
		p.fail("comments don't accept any addresses")
	case in.name == ':':
		p.fail(": doesn't want any addresses")
	case in.name == '}' && len(p.blocks) > 0:
		p.fail("`}' doesn't want any addresses")
	case in.last.kind != always && (in.name == 'q' || in.name == 'Q' || p.posix && strings.IndexByte("ail=r", in.name) >= 0):
		p.fail("command only uses one address")
	}
}

func (p *parser) arguments(in *instruction) {
	switch in.name {
	case '{':
		at := p.scanner
		if p.file == "" {
			at.pos = 0
		}
		p.blocks = append(p.blocks, openBlock{len(p.code), at})
	case '}':
		p.closeBlock()
	case 'a', 'i', 'c':
		p.startText(in)
	case ':', 'b', 't', 'T', 'v':
		p.skip(blanks)
		if in.operand = p.until(spaces + ";}#"); in.name == ':' && in.operand == "" {
			p.fail(`":" lacks a label`)
		} else if in.name == 'v' && in.operand > "4.9" {
			p.fail("expected newer version of sed")
		}
	case 'l', 'q', 'Q':
		if p.skip(blanks); p.seesDigit() && !p.posix {
			in.number = p.number()
		} else if in.name == 'l' {
			in.number = p.lineWidth
		}
		p.endCommand()
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
		p.endCommand()
	case 'e':
		in.operand = string(unescape(p.restOfLine()))
	case 'r', 'R', 'w', 'W':
		in.operand = p.fileName()
	case 's':
		p.substitution(in)
	case 'y':
		in.transliterate = p.transliteration()
		p.endCommand()
	default:
		p.fail("unknown command: `%s'", []byte{in.name})
	}
}

func (p *parser) closeBlock() {
	last := len(p.blocks) - 1
	if last < 0 {
		p.fail("unexpected `}'")
		return
	}
	p.code[p.blocks[last].index].number, p.blocks = len(p.code), p.blocks[:last]
	p.endCommand()
}

// atCommandEnd passes a command's terminator, if one is next.
func (p *parser) atCommandEnd() bool {
	p.skip(blanks)
	return p.peek() == end || p.peek() == '}' || p.peek() == '#' || p.accept('\n') || p.accept(';')
}

func (p *parser) endCommand() {
	if !p.atCommandEnd() {
		p.next()
		p.fail("extra characters after command")
	}
}

func (p *parser) refuseInSandbox() {
	if p.sandbox {
		p.fail("e/r/w commands disabled in sandbox mode")
	}
}

func (p *parser) restOfLine() string {
	p.refuseInSandbox()
	p.skip(blanks)
	return p.until("\n")
}

func (p *parser) fileName() string {
	name := p.restOfLine()
	if name == "" {
		p.fail("missing filename in r/R/w/W commands")
	}
	return name
}

// startText reads what follows a, i or c. A backslash before the text keeps its leading blanks.
func (p *parser) startText(in *instruction) {
	p.skip(blanks)
	hasBackslash := p.accept('\\')
	switch {
	case !hasBackslash && (p.posix || p.peek() == end):
		p.fail("expected \\ after `a', `c' or `i'")
	case p.peek() == end:
		p.continues = true
	default:
		if hasBackslash {
			p.accept('\n')
		}
		p.readText(in)
	}
}

// readText adds lines to an instruction's text, up to one that does not end in a backslash.
func (p *parser) readText(in *instruction) {
	for {
		line := p.until("\n")
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		p.continues = backslashes%2 == 1
		if p.continues {
			line = line[:len(line)-1]
		}
		in.text = append(append(in.text, unescape(line)...), '\n')
		if !p.accept('\n') || !p.continues {
			return
		}
	}
}

// regex compiles a pattern. The empty one, which stands for the last one used, is nil.
func (p *parser) regex(pattern string, options regex.Options) *regex.Regexp {
	if pattern == "" {
		if options.IgnoreCase || options.Multiline {
			p.fail("cannot specify modifiers on empty regexp")
		}
		return nil
	}
	if options.Escapes, options.NullData, options.Bytes = true, p.nullData, p.bytewise; p.extended {
		options.Syntax = regex.Extended
	}
	re, err := regex.Compile(resolvePunctuation(pattern), options)
	if err != nil {
		p.fail("%v", err)
	}
	return re
}
