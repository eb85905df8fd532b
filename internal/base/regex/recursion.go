package regex

// maxCallRecords bounds the memory of one attempt's calls, and with it their depth.
const maxCallRecords = 1 << 20

// linkCalls compiles a copy of each group that (?1) or (?R) calls, ending in opReturn.
func (p *program) linkCalls() {
	entries := map[int32]int32{}
	for pc := 0; pc < len(p.code) && len(p.code) <= maxProgram; pc++ {
		if p.code[pc].op != opCall {
			continue
		}
		group := p.code[pc].arg
		if _, ok := entries[group]; !ok {
			entries[group] = p.emit(p.root.group(int(group)), p.add(instruction{op: opReturn}))
		}
		p.code[pc].alt = entries[group]
	}
	if len(entries) > 0 {
		p.slots++
	}
}

// group returns the group with that index under n; for 0, n itself.
func (n *node) group(index int) *node {
	found := n
	n.contains(func(sub *node) bool {
		if sub.kind == nodeGroup && sub.index == index {
			found = sub
		}
		return found != n
	})
	return found
}

// call records where to return to, and the slots. The last slot names the record.
func (b *backtracker) call(in *instruction) (pc int32) {
	record := len(b.calls)
	if record > maxCallRecords {
		b.steps = -1
	}
	b.calls = append(append(b.calls, int(in.next)), b.slots...)
	b.setSlot(int32(len(b.slots)-1), record)
	return in.alt
}

// leave returns from a call. As in PCRE, the groups become what they were before it.
func (b *backtracker) leave() (pc int32) {
	record := b.calls[b.slots[len(b.slots)-1]:]
	for slot := 1; slot < len(b.slots); slot++ {
		b.setSlot(int32(slot), record[1+slot])
	}
	return int32(record[0])
}
