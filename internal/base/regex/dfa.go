package regex

import (
	"encoding/binary"
	"slices"
)

// maxCache bounds a DFA's memory. When it is full, the states are built anew.
const maxCache = 24 << 20

// state is the offset of a row in a DFA's table. As an entry of the table it is
// negated if a match ends before the character that leads to it.
type state int32

const (
	// unbuilt marks an entry that has not been needed yet.
	unbuilt state = 0
	// dead is the state from which nothing matches. It has no row.
	dead state = 1
)

// origin says where a match may start.
type origin uint8

const (
	fromHere origin = iota
	fromAnywhere
)

// dfa is a deterministic automaton, built as the text needs it.
type dfa struct {
	alphabet
	stride int // entries in a row
	table  []state
	// keys describes each row: its origin, the side before it, then its threads,
	// four bytes each. Threads stop short of assertions, which need the next character.
	keys  []string
	byKey map[string]state
	size  int
	// work counts the steps taken to build states. Past maxSteps, every state that is not built is dead.
	work   int
	starts [fromAnywhere + 1][sideCount]state

	key              []byte
	pending, threads []int32
	// seen[pc] == round marks an instruction as visited.
	seen  []uint32
	round uint32
}

func newDFA(p *program) *dfa {
	d := &dfa{
		alphabet: alphabet{program: p, members: make([]rune, classEnd+1), bySignature: map[string]uint32{}},
		byKey:    map[string]state{},
		seen:     make([]uint32, len(p.code)),
	}
	d.reset(min(len(p.sets), 64) + 6)
	return d
}

// settle ends a search, and says whether its answer can be trusted.
func (d *dfa) settle() (err error) {
	if d.work > maxSteps {
		err = ErrBacktrackLimit
	}
	d.work = 0
	return err
}

func (d *dfa) reset(stride int) {
	d.stride, d.size = stride, 0
	d.table, d.keys = append(d.table[:0], make([]state, stride)...), append(d.keys[:0], "")
	clear(d.byKey)
	clear(d.starts[:])
}

// firstEnd returns the first position at which any match ends, or -1.
func (d *dfa) firstEnd(text []byte, pos int, from origin) int {
	at := d.start(text, pos, from)
	for pos <= len(text) {
		at, pos = d.glide(text, at, pos)
		next, size := d.step(text, at, pos)
		if next < 0 {
			return pos
		} else if next == dead {
			break
		}
		at, pos = next, pos+size
	}
	return -1
}

// glide follows built entries until one matches or dies. It is the hot loop.
func (d *dfa) glide(text []byte, at state, pos int) (state, int) {
	table, classes := d.table, &d.classOfByte
	for ; pos < len(text); pos++ {
		next := table[uint32(at)+classes[text[pos]]]
		if next <= dead {
			break
		}
		at = next
	}
	return at, pos
}

// lastEnd returns the end of the best match that starts at pos, or -1, and how far it read.
func (d *dfa) lastEnd(text []byte, pos int) (end, stop int) {
	at, end := d.start(text, pos, fromHere), -1
	for at != dead {
		next, size := unbuilt, 1
		if pos < len(text) {
			next = d.table[uint32(at)+d.classOfByte[text[pos]]]
		}
		if next == unbuilt {
			next, size = d.step(text, at, pos)
		}
		if next < 0 {
			end, next = pos, -next
		}
		at, pos = next, pos+size
	}
	return end, pos
}

func (d *dfa) start(text []byte, pos int, from origin) state {
	before := sideOther
	if d.asserts {
		before = d.sideBefore(text, pos)
	}
	if d.starts[from][before] == unbuilt {
		d.starts[from][before] = d.stateOf(from, before, []int32{d.entry})
	}
	return d.starts[from][before]
}

// step returns the entry for the character at pos, building it if need be.
func (d *dfa) step(text []byte, at state, pos int) (next state, size int) {
	class, size := d.classAt(text, pos)
	if int(class) < d.stride {
		if next = d.table[int(at)+int(class)]; next != unbuilt {
			return next, size
		}
	}
	if d.work > maxSteps {
		return dead, size
	}
	key := d.keys[int(at)/d.stride]
	if narrow := int(class) >= d.stride; narrow || d.size > maxCache {
		if narrow {
			d.stride = 2 * int(class)
		}
		d.reset(d.stride)
		at = d.addState(key)
	}
	next = d.build(key, class)
	d.table[int(at)+int(class)] = next
	return next, size
}

func (d *dfa) build(key string, class uint32) state {
	from, before, after := origin(key[0]), side(key[1]), sideEdge
	r := d.members[class]
	if class != classEnd {
		after = d.sideOf(r)
	}
	d.pending = d.pending[:0]
	for i := len(key) - 4; i >= 2; i -= 4 {
		d.pending = append(d.pending, int32(binary.LittleEndian.Uint32(readOnly(key[i:]))))
	}
	ordered := !d.longest && from == fromHere
	matched := d.advance(r, before, after, ordered)
	if from == fromAnywhere {
		d.threads = append(d.threads, d.entry)
	}
	if !ordered {
		slices.Sort(d.threads)
	}
	next := dead
	if class != classEnd && len(d.threads) > 0 {
		next = d.stateOf(from, after, slices.Compact(d.threads))
	}
	if matched {
		return -next
	}
	return next
}

// advance follows the pending threads in order of preference, and leaves in
// threads those that consume r. If ordered, a match drops all less preferred.
func (d *dfa) advance(r rune, before, after side, ordered bool) (matched bool) {
	if d.round++; d.round == 0 {
		clear(d.seen)
		d.round++
	}
	d.threads = d.threads[:0]
	for len(d.pending) > 0 && (!matched || !ordered) {
		pc := d.pending[len(d.pending)-1]
		d.pending = d.pending[:len(d.pending)-1]
		if d.seen[pc] == d.round {
			continue
		}
		d.seen[pc] = d.round
		d.work++
		switch in := &d.code[pc]; in.op {
		case opMatch:
			matched = true
		case opChar:
			if in.set.has(r) {
				d.threads = append(d.threads, in.next)
			}
		case opSplit, opStar:
			d.pending = append(d.pending, in.alt, in.next)
		case opSave:
			d.pending = append(d.pending, in.next)
		case opAssert:
			if assertion(in.arg).holds(before, after) {
				d.pending = append(d.pending, in.next)
			}
		}
	}
	return matched
}

func (d *dfa) stateOf(from origin, before side, threads []int32) state {
	d.key = append(d.key[:0], byte(from), byte(before))
	for _, pc := range threads {
		d.key = binary.LittleEndian.AppendUint32(d.key, uint32(pc))
	}
	if known, ok := d.byKey[string(d.key)]; ok {
		return known
	}
	return d.addState(string(d.key))
}

func (d *dfa) addState(key string) state {
	const overhead = 64
	added := state(len(d.table))
	d.table = append(d.table, make([]state, d.stride)...)
	d.keys = append(d.keys, key)
	d.byKey[key] = added
	d.size += 4*d.stride + len(key) + overhead
	return added
}
