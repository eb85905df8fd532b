package regex

import (
	"slices"
	"sync"
	"unicode/utf8"
)

type opcode uint8

const (
	opFail   opcode = iota
	opMatch         // the pattern, or the body of an opLook or opAtomic, has matched
	opChar          // consume a character of set
	opSplit         // go to next, or else to alt
	opStar          // an opSplit whose next is an opChar that leads back to it
	opSave          // record the position in slot arg
	opAssert        // go on if assertion arg holds

	// No automaton can run the rest.
	opProgress // fail if the position is still that in slot arg
	opBackref  // consume the text of group arg; without case if flag
	opLook     // go on if the body at alt matches here; if flag, if it does not
	opAtomic   // go on from where the body at alt first matches
	opCall     // run group arg, which begins at alt, then go on
	opReturn   // go on after the latest opCall
	opBack     // step back arg characters
	opSkip     // on failure, start the next attempt here
	opResume   // go on if the search began here
)

// instruction is one step of a program. Splits are numbered in arg.
type instruction struct {
	op             opcode
	flag           bool
	next, alt, arg int32
	set            *charSet
}

// The instructions that every program begins with.
const (
	failPC int32 = iota
	matchPC
)

// program is the compiled, read-only form of a pattern.
type program struct {
	*tree
	// written is the tree before it was spelled in bytes, from which the shortcuts are found once they are needed.
	written *node
	found   sync.Once
	shortcuts
	// anchored says that a match can begin only where the text, or with Options.Lines a line, does.
	anchored      bool
	code          []instruction
	entry         int32
	slots, splits int
	terminator    byte
	longest       bool
	// irregular programs use instructions that only the backtracker runs.
	irregular bool
	// emptyLoops is whether a loop can turn without consuming anything.
	emptyLoops bool
	asserts    bool
	// bytewise programs need not decode: they treat all bytes of a character alike.
	bytewise bool
}

func compile(t *tree) (*program, error) {
	p := &program{
		tree:      spelledInBytes(t),
		slots:     2 * (t.groups + 1),
		longest:   !t.options.perlLike(),
		irregular: t.root.contains(func(n *node) bool { return n.kind >= nodeBackref }),
	}
	size := programSize(p.root)
	if size > maxProgram {
		return nil, &Error{Message: tooBig}
	}
	p.code = append(make([]instruction, 0, size+2), instruction{op: opFail}, instruction{op: opMatch})
	p.entry = p.emit(p.root, matchPC)
	if p.linkCalls(); len(p.code) > maxProgram {
		return nil, &Error{Message: tooBig}
	}
	p.written, p.anchored = t.root, p.isAnchored(t.root)
	p.bytewise = p.options.Bytes || !p.asserts && !slices.ContainsFunc(p.sets, func(s *charSet) bool { return !s.onlyASCII() })
	return p, nil
}

// programSize estimates the instructions that n needs, without making them.
func programSize(n *node) int {
	size := 0
	for _, sub := range n.subs {
		size += programSize(sub)
	}
	if n.kind == nodeRepeat {
		size = (size + 1) * max(n.min, n.max, 1)
	}
	return min(size+1, maxProgram+1)
}

func (p *program) add(in instruction) int32 {
	p.code = append(p.code, in)
	return int32(len(p.code) - 1)
}

func (p *program) split(first, second int32, swapped bool) instruction {
	if swapped {
		first, second = second, first
	}
	p.splits++
	return instruction{op: opSplit, next: first, alt: second, arg: int32(p.splits - 1)}
}

func (p *program) save(slot int, next int32) int32 {
	return p.add(instruction{op: opSave, arg: int32(slot), next: next})
}

// emit compiles n to go on at next, and returns where it begins.
func (p *program) emit(n *node, next int32) int32 {
	switch n.kind {
	case nodeChar:
		return p.add(instruction{op: opChar, set: n.set, next: next})
	case nodeConcat:
		for _, sub := range slices.Backward(n.subs) {
			next = p.emit(sub, next)
		}
		return next
	case nodeAlternate:
		return p.emitAny(shareHeads(n.subs), func(sub *node) int32 { return p.emit(sub, next) })
	case nodeRepeat:
		return p.emitRepeat(n, next)
	case nodeGroup:
		return p.save(2*n.index, p.emit(n.subs[0], p.save(2*n.index+1, next)))
	case nodeAssert:
		p.asserts = true
		return p.add(instruction{op: opAssert, arg: int32(n.assert), next: next})
	case nodeBackref:
		return p.add(instruction{op: opBackref, arg: int32(n.index), flag: n.folded, next: next})
	case nodeCall:
		return p.add(instruction{op: opCall, arg: int32(n.index), next: next})
	case nodeAhead:
		return p.add(instruction{op: opLook, flag: n.negated, alt: p.emit(n.subs[0], matchPC), next: next})
	case nodeBehind:
		return p.add(instruction{op: opLook, flag: n.negated, alt: p.emitBehind(n.subs[0]), next: next})
	case nodeAtomic:
		return p.add(instruction{op: opAtomic, alt: p.emit(n.subs[0], matchPC), next: next})
	case nodeKeep:
		return p.save(0, next)
	case nodeSkip:
		return p.add(instruction{op: opSkip, next: next})
	}
	return p.add(instruction{op: opResume, next: next})
}

func (p *program) emitAny(branches []*node, emit func(*node) int32) int32 {
	entry := failPC
	for _, branch := range slices.Backward(branches) {
		if start := emit(branch); entry == failPC {
			entry = start
		} else {
			entry = p.add(p.split(start, entry, false))
		}
	}
	return entry
}

func (p *program) emitBehind(body *node) int32 {
	if body.kind == nodeAlternate {
		return p.emitAny(body.subs, p.emitBehind)
	}
	width, _ := body.width()
	return p.add(instruction{op: opBack, arg: int32(width), next: p.emit(body, matchPC)})
}

func (p *program) emitRepeat(n *node, next int32) int32 {
	body, copies, entry := n.subs[0], n.min, next
	if n.max == unbounded {
		entry, copies = p.emitLoop(n, next), n.min-1
	}
	for range n.max - n.min {
		entry = p.add(p.split(p.emit(body, entry), next, n.lazy))
	}
	for range copies {
		entry = p.emit(body, entry)
	}
	return entry
}

// emitLoop compiles x+, or x* if n.min is 0.
func (p *program) emitLoop(n *node, next int32) int32 {
	loop := p.add(instruction{})
	start := p.emit(n.subs[0], loop)
	again := start
	least, _ := n.subs[0].width()
	if least == 0 && p.irregular {
		start = p.save(p.slots, start)
		again = p.add(instruction{op: opProgress, arg: int32(p.slots), next: start})
		p.slots++
	}
	p.emptyLoops = p.emptyLoops || least == 0
	p.code[loop] = p.split(again, next, n.lazy)
	if n.subs[0].kind == nodeChar && !n.lazy {
		p.code[loop].op = opStar
	}
	switch {
	case n.min > 0:
		return start
	case least == 0:
		return p.add(p.split(start, next, n.lazy))
	}
	return loop
}

// shareHeads turns branches that begin with the same literal into one, so that a
// list of thousands of words compiles to a trie. A branch moves only past those
// that begin with another literal, which keeps the order of preference.
func shareHeads(branches []*node) []*node {
	const worthwhile = 4
	if len(branches) < worthwhile {
		return branches
	}
	var shared []*node
	tails := map[*node]*node{}
	for _, branch := range branches {
		parts := branch.parts()
		if len(parts) == 0 || !parts[0].literal {
			shared = append(shared, branch)
			clear(tails)
			continue
		}
		tail := tails[parts[0]]
		if tail == nil {
			tail = alternate()
			tails[parts[0]] = tail
			shared = append(shared, concat(parts[0], tail))
		}
		tail.subs = append(tail.subs, concat(parts[1:]...))
	}
	return shared
}

// sideOf tells assertions about a character.
func (p *program) sideOf(r rune) side {
	switch {
	case !p.asserts:
		return sideOther
	case r == rune(p.options.terminator()):
		return sideTerminator
	case r == '\r' && p.options.CRLF:
		return sideReturn
	case r < utf8.RuneSelf && isASCIIWord(r), r >= utf8.RuneSelf && p.isWord(r):
		return sideWord
	}
	return sideOther
}

func (p *program) sideBefore(text []byte, pos int) side {
	if pos == 0 {
		return sideEdge
	}
	r, _ := decodeLast(text[:pos], p.options.Bytes)
	return p.sideOf(r)
}

func (p *program) sideAfter(text []byte, pos int) side {
	if pos == len(text) {
		return sideEdge
	}
	r, _ := decode(text[pos:], p.options.Bytes)
	return p.sideOf(r)
}

// charSize returns the size of the character at pos, and 1 at the end.
func (p *program) charSize(text []byte, pos int) int {
	if pos == len(text) {
		return 1
	}
	_, size := decode(text[pos:], p.options.Bytes)
	return size
}
