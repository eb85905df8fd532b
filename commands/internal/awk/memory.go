package awk

import "strings"

// What things cost beyond their text, roughly.
const (
	cellBytes    = 40
	elementBytes = 128
	arrayBytes   = 128
)

const leastAllowance = 1 << 20

// budget holds a program to the memory limit with no work when data is dropped:
// it adds up what is allocated, and now and then counts what is still there.
type budget struct {
	reserved int
	// allowance is how much may be allocated before the next count.
	allowance int
	census    int
	// loopBytes is the keys that running loops hold, and streamBytes the buffers of open streams.
	loopBytes, streamBytes int
}

// charge is called before n bytes are allocated. Past the limit it ends the command.
func (m *machine) charge(n int) {
	if m.allowance -= n; m.allowance < 0 {
		m.takeCensus(n)
	}
}

func (m *machine) takeCensus(wanted int) {
	m.call.Checkpoint()
	m.census++
	live := m.loopBytes + m.streamBytes + len(m.record.text) + cap(m.buffer) + cellBytes*(len(m.record.values)+len(m.record.spans))
	for _, variable := range m.globals {
		live += m.weigh(variable)
	}
	for _, frame := range m.frames[:m.depth] {
		for i := range frame {
			live += m.weigh(&frame[i])
		}
	}
	for _, values := range [][]value{m.stack, m.record.values} {
		for _, v := range values {
			live += len(v.text)
		}
	}
	m.call.Release(m.reserved)
	m.call.Reserve(live + wanted)
	m.reserved, m.allowance = live+wanted, max(live/2, leastAllowance)
}

func (m *machine) weigh(c *cell) int {
	if c.array == nil {
		return len(c.text)
	}
	// Arrays can nest deeper than a stack, so this does not recurse.
	total, pending := 0, []*array{c.array}
	visit := func(element *cell) {
		if total += len(element.text); element.array != nil {
			pending = append(pending, element.array)
		}
	}
	for len(pending) > 0 {
		a := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.census == m.census {
			continue
		}
		a.census = m.census
		total += arrayBytes + cellBytes*cap(a.dense) + elementBytes*(len(a.sparse)+len(a.named.elements))
		for i := range a.dense {
			visit(&a.dense[i])
		}
		for _, element := range a.sparse {
			visit(element)
		}
		for i := range a.named.elements {
			total += len(a.named.elements[i].name)
			visit(&a.named.elements[i].cell)
		}
	}
	return total
}

// keep readies a value for a long life. A short string may be part of a whole block of input, so it is copied.
func (m *machine) keep(v value) value {
	if m.charge(len(v.text)); v.kind == kindInput || len(v.text) < 256 {
		v.text = strings.Clone(v.text)
	}
	return v
}

// grow appends to a buffer, within the limit.
func (m *machine) grow(dst []byte, s string) []byte {
	if len(s) == 1 && len(dst) < cap(dst) {
		return append(dst, s[0]) // Most separators are one byte, which needs no call to copy.
	}
	if len(s) > cap(dst)-len(dst) {
		m.charge(len(dst) + len(s))
	}
	return append(dst, s...)
}

// takeBuffer returns what has been put in the buffer since start, and removes it.
func (m *machine) takeBuffer(start int) string {
	m.charge(len(m.buffer) - start)
	s := string(m.buffer[start:])
	m.buffer = m.buffer[:start]
	return s
}
