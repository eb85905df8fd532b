package regex

import (
	"bytes"
	"math"
	"unicode/utf8"
)

const (
	maxSteps = 100_000_000
	// maxFrames and maxVisited each come to about 100 MB.
	maxFrames  = 4 << 20
	maxVisited = 100 << 23
	anywhere   = -1
)

// backtracker runs a program by trying its choices in order of preference.
type backtracker struct {
	*program
	text         []byte
	slots, best  []int
	calls        []int
	stack        []frame
	steps        int // left before giving up
	origin, skip int // where the search began, and where (*SKIP) resumes it
	// If remembers, visited holds a bit for each split at each position past
	// origin. No choice is then tried twice, which makes the time linear.
	remembers bool
	visited   []uint64
}

// frame is a choice to come back to: pc at each position from pos down to floor.
// With a negative pc, it restores slot ^pc to pos instead.
type frame struct {
	pc         int32
	pos, floor int
}

func (b *backtracker) reset(p *program, text []byte, origin int, remembers bool, steps int) {
	if b.program == nil {
		b.program, b.slots, b.best = p, make([]int, p.slots), make([]int, p.slots)
	}
	for i := range b.slots {
		b.slots[i] = -1
	}
	b.text, b.origin, b.skip, b.remembers, b.steps = text, origin, 0, remembers, steps
	b.stack, b.visited = b.stack[:0], b.visited[:0]
}

// search finds the first match at or after from, and returns its groups.
func (b *backtracker) search(p *program, text []byte, from int) ([]int, error) {
	if p.irregular {
		b.reset(p, text, from, false, maxSteps+16*len(text))
	} else {
		b.reset(p, text, from, true, math.MaxInt)
	}
	for pos := from; pos <= len(text); pos = max(pos+p.charSize(text, pos), b.skip) {
		if pos = p.nextStart(text, pos); pos < 0 {
			break
		}
		if groups := b.attempt(pos, anywhere); b.steps < 0 {
			return nil, ErrBacktrackLimit
		} else if groups != nil {
			return groups, nil
		}
		if p.anchored && (!p.options.Lines || bytes.IndexByte(text[pos:], p.terminator) < 0) {
			break
		}
	}
	return nil, nil
}

// groupsOf returns the groups of a match whose bounds are known. Most patterns
// hardly backtrack, so it first tries without the cost of remembering.
func (b *backtracker) groupsOf(p *program, text []byte, start, end int) ([]int, error) {
	if !p.emptyLoops {
		b.reset(p, text, start, false, 16*(end-start)+256)
		if groups := b.attempt(start, end); groups != nil {
			return groups, nil
		}
	}
	b.reset(p, text, start, true, math.MaxInt)
	if groups := b.attempt(start, end); groups != nil {
		return groups, nil
	}
	return nil, ErrBacktrackLimit
}

// attempt returns the groups of the best match from start to end.
func (b *backtracker) attempt(start, end int) []int {
	b.slots[0], b.calls = start, b.calls[:0]
	pos, found := b.run(b.entry, start, 0)
	groups := b.slots
	if b.longest && end == anywhere {
		groups, end = b.best, b.longestEnd(pos, found)
		pos, found = end, end >= 0
	}
	for found && end != anywhere && pos != end {
		pos, found = b.run(failPC, 0, 0)
	}
	if !found {
		return nil
	}
	groups[1] = pos
	return groups[:2*(b.groups+1)]
}

// longestEnd goes through the remaining choices, keeping the longest match in best.
func (b *backtracker) longestEnd(pos int, found bool) int {
	end := -1
	for ; found; pos, found = b.run(failPC, 0, 0) {
		if pos > end {
			end = pos
			copy(b.best, b.slots)
		}
		if end == len(b.text) {
			break
		}
	}
	return end
}

// run goes on from pc until it reaches opMatch, or has no choice left above base.
func (b *backtracker) run(pc int32, pos, base int) (int, bool) {
	for ; b.steps >= 0; b.steps-- {
		in := &b.code[pc]
		switch in.op {
		case opMatch:
			return pos, true
		case opChar:
			pos = b.consume(in.set, pos)
		case opStar:
			if !b.remembers {
				pc, pos = in.alt, b.consumeAll(in, pos)
				continue
			}
			fallthrough
		case opSplit:
			if b.remembers && b.revisits(in.arg, pos) {
				pos = -1
			} else {
				b.push(frame{in.alt, pos, pos})
			}
		case opSave:
			b.setSlot(in.arg, pos)
		case opCall:
			pc = b.call(in)
			continue
		case opReturn:
			pc = b.leave()
			continue
		default:
			pos = b.test(in, pos)
		}
		if pc = in.next; pos < 0 {
			if pc, pos = b.retreat(base); pos < 0 {
				break
			}
		}
	}
	return 0, false
}

func (b *backtracker) setSlot(slot int32, value int) {
	b.push(frame{pc: ^slot, pos: b.slots[slot]})
	b.slots[slot] = value
}

func (b *backtracker) push(choice frame) {
	if len(b.stack) > maxFrames {
		b.steps = -1
	}
	b.stack = append(b.stack, choice)
}

// consume returns the position after a character of set, or -1.
func (b *backtracker) consume(set *charSet, pos int) int {
	if pos < len(b.text) {
		if c := b.text[pos]; c < utf8.RuneSelf {
			if set.ascii.has(c) {
				return pos + 1
			}
		} else if r, size := decode(b.text[pos:], b.options.Bytes); set.hasWide(r) {
			return pos + size
		}
	}
	return -1
}

// consumeAll runs a star to its end, leaving one frame for all shorter runs.
func (b *backtracker) consumeAll(star *instruction, start int) int {
	set, text, pos := b.code[star.next].set, b.text, start
	for next := pos; next >= 0; next = b.consume(set, pos) {
		for pos = next; pos < len(text) && set.ascii.has(text[pos]); {
			pos++
		}
	}
	if pos > start {
		b.steps -= (pos - start) / 4
		b.push(frame{star.alt, b.previous(pos), start})
	}
	return pos
}

func (b *backtracker) previous(pos int) int {
	if b.text[pos-1] < utf8.RuneSelf {
		return pos - 1
	}
	_, size := decodeLast(b.text[:pos], b.options.Bytes)
	return pos - size
}

// retreat returns the latest choice above base, or a position of -1.
func (b *backtracker) retreat(base int) (pc int32, pos int) {
	for len(b.stack) > base {
		top := &b.stack[len(b.stack)-1]
		pc, pos = top.pc, top.pos
		if pc >= 0 && pos > top.floor {
			// Give back at once all the characters that what follows cannot take.
			for next := &b.code[b.pastSaves(pc)]; next.op == opChar && pos > top.floor && b.consume(next.set, pos) < 0; {
				pos = b.previous(pos)
			}
			if pos > top.floor {
				top.pos = b.previous(pos)
				return pc, pos
			}
		}
		b.stack = b.stack[:len(b.stack)-1]
		if pc >= 0 {
			return pc, pos
		}
		b.slots[^pc] = pos
	}
	return failPC, -1
}

func (b *backtracker) pastSaves(pc int32) int32 {
	for b.code[pc].op == opSave {
		pc = b.code[pc].next
	}
	return pc
}

func (b *backtracker) revisits(split int32, pos int) bool {
	bit := (pos-b.origin)*b.splits + int(split)
	if bit > maxVisited {
		b.steps = -1
		return true
	}
	for bit/64 >= len(b.visited) {
		b.visited = append(b.visited, 0)
	}
	seen := b.visited[bit/64]>>(bit%64)&1 != 0
	b.visited[bit/64] |= 1 << (bit % 64)
	return seen
}

// test runs one of the rarer instructions. It returns the new position, or -1.
func (b *backtracker) test(in *instruction, pos int) int {
	holds := false
	switch in.op {
	case opAssert:
		holds = assertion(in.arg).holds(b.sideBefore(b.text, pos), b.sideAfter(b.text, pos))
	case opProgress:
		holds = b.slots[in.arg] != pos
	case opResume:
		holds = pos == b.origin
	case opBackref:
		return b.consumeGroup(in, pos)
	case opAtomic:
		return b.runAtomic(in.alt, pos)
	case opLook:
		holds = (b.runAtomic(in.alt, pos) >= 0) != in.flag
	case opBack:
		left := in.arg
		for ; left > 0 && pos > 0; left-- {
			pos = b.previous(pos)
		}
		holds = left == 0
	case opSkip:
		b.skip, holds = pos, true
		b.dropChoices(0)
	}
	if !holds {
		return -1
	}
	return pos
}

// runAtomic returns where the body at pc first matches, or -1.
func (b *backtracker) runAtomic(pc int32, pos int) int {
	base := len(b.stack)
	end, found := b.run(pc, pos, base)
	if !found {
		return -1
	}
	b.dropChoices(base)
	return end
}

// dropChoices forgets the choices above base, but not how to restore the slots.
func (b *backtracker) dropChoices(base int) {
	base = min(base, len(b.stack))
	kept := b.stack[:base]
	for _, f := range b.stack[base:] {
		if f.pc < 0 {
			kept = append(kept, f)
		}
	}
	b.stack = kept
}

func (b *backtracker) consumeGroup(in *instruction, pos int) int {
	start, end := b.slots[2*in.arg], b.slots[2*in.arg+1]
	if start < 0 || end < start {
		return -1
	}
	group := b.text[start:end]
	b.steps -= len(group) / 16
	if bytes.HasPrefix(b.text[pos:], group) {
		return pos + len(group)
	}
	for in.flag && len(group) > 0 && pos < len(b.text) {
		want, wantSize := decode(group, b.options.Bytes)
		got, gotSize := decode(b.text[pos:], b.options.Bytes)
		if !sameLetter(want, got) {
			break
		}
		group, pos = group[wantSize:], pos+gotSize
	}
	if len(group) > 0 {
		return -1
	}
	return pos
}
