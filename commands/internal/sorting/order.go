package sorting

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// heldLines is all the input of a command that must hold it.
type heldLines struct {
	// data is the files, joined. Each line has its terminator, even a file's last.
	data  []byte
	lines []record
}

// maxHeld keeps offsets within 32 bits.
const maxHeld = math.MaxInt32

var errTooLarge = errors.New("input of more than 2 GiB cannot be put in order")

// grow makes room for n more bytes in a buffer that counts against the memory limit.
func grow(c *command.Call, buffer []byte, n int) []byte {
	if n <= cap(buffer)-len(buffer) {
		return buffer
	}
	size := max(2*cap(buffer), len(buffer)+n)
	c.Reserve(size - cap(buffer))
	return append(make([]byte, 0, size), buffer...)
}

func readLines(c *command.Call, names []string, terminator byte) (text heldLines, err error) {
	count := 0
	for name := range c.Prefetched(names) {
		if count, err = text.read(c, name, terminator, count); err != nil {
			return text, err
		}
	}
	text.lines = make([]record, count)
	start := 0
	for i := range text.lines {
		end := start + bytes.IndexByte(text.data[start:], terminator)
		text.lines[i], start = newRecord(text.data, start, end), end+1
	}
	return text, nil
}

// read adds a file to data, and its lines to count.
func (h *heldLines) read(c *command.Call, name string, terminator byte, count int) (int, error) {
	in, err := open(c, name)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	if size, ok := in.Remaining(); ok && size < maxHeld {
		h.data = grow(c, h.data, int(size)+1)
	}
	for block := range filter.Blocks(in) {
		if len(h.data)+len(block) > maxHeld {
			return 0, errTooLarge
		}
		lines := bytes.Count(block, []byte{terminator})
		c.Reserve(lines * recordCost)
		h.data, count = append(grow(c, h.data, len(block)+1), block...), count+lines
	}
	if len(h.data) > 0 && h.data[len(h.data)-1] != terminator {
		h.data, count = append(h.data, terminator), count+1
	}
	return count, readError(in)
}

func open(c *command.Call, name string) (*command.Input, error) {
	in, err := c.Open(name)
	return in, filter.Because("cannot read: "+command.QuoteIfNeeded(name), err)
}

func readError(in *command.Input) error {
	return filter.Because("read failed: "+command.QuoteIfNeeded(in.Name), in.Err())
}

// shortCode is how much of a line's code is made at first. Few lines need more to tell them apart.
const shortCode = 256

// sorted returns the lines to print. It reuses text.lines.
func (s *sorter) sorted(c *command.Call, text heldLines) ([]record, error) {
	lines, scratch := text.lines, make([]record, len(text.lines))
	if len(s.keys) > 0 {
		return s.sortByKeys(c, text.data, lines, scratch, shortCode)
	}
	if s.sortWhole(text.data, lines, scratch); s.unique {
		lines = slices.CompactFunc(lines, func(a, b record) bool { return bytes.Equal(a.in(text.data), b.in(text.data)) })
	}
	return lines, nil
}

// sortByKeys orders lines by codes that are cut at limit, and then settles each tie.
func (s *sorter) sortByKeys(c *command.Call, data []byte, lines, scratch []record, limit int) (kept []record, err error) {
	codes, err := s.encode(c, data, lines, limit)
	if err != nil {
		return nil, err
	}
	defer c.Release(cap(codes))
	sortRecords(codes, lines, scratch)
	kept = lines[:0]
	for start, end := 0, 0; start < len(lines) && err == nil; start = end {
		code := lines[start].in(codes)
		for ; end < len(lines) && bytes.Equal(lines[end].in(codes), code); end++ {
			place := codes[lines[end].end:]
			lines[end] = newRecord(data, int(binary.LittleEndian.Uint32(place)), int(binary.LittleEndian.Uint32(place[4:])))
		}
		tied := lines[start:end]
		switch {
		case len(tied) == 1:
		case len(code) == limit && !allEqual(data, tied):
			tied, err = s.sortByKeys(c, data, tied, scratch[start:end], maxHeld)
		case s.unique:
			tied = tied[:1]
		case !s.stable:
			s.sortWhole(data, tied, scratch[start:end])
		}
		kept = append(kept, tied...)
	}
	return kept, err
}

func allEqual(data []byte, lines []record) bool {
	return !slices.ContainsFunc(lines[1:], func(line record) bool { return !bytes.Equal(line.in(data), lines[0].in(data)) })
}

// sortWhole orders lines by all their bytes, which also breaks ties between keys.
func (s *sorter) sortWhole(data []byte, lines, scratch []record) {
	if sortRecords(data, lines, scratch); s.global.reverse {
		slices.Reverse(lines)
	}
}

// encode points each record at the code of its line's keys. The line's own start and end follow that code.
func (s *sorter) encode(c *command.Call, data []byte, lines []record, limit int) (codes []byte, err error) {
	var code []byte
	codes = grow(c, nil, 24*len(lines))
	for i, line := range lines {
		if i%manyRecords == 0 {
			c.Checkpoint()
		}
		code = s.appendKeys(code[:0], line.in(data), limit)
		code = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(code, line.start), line.end)
		start := len(codes)
		if start+len(code) > maxHeld {
			return nil, errTooLarge
		}
		codes = append(grow(c, codes, len(code)), code...)
		lines[i] = newRecord(codes, start, len(codes)-8)
	}
	return codes, nil
}
