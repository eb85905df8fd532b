package sorting

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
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
	// fileEnds is the number of lines up to the end of each file.
	fileEnds []int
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
		text.fileEnds = append(text.fileEnds, count)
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
	in, err := c.Open(name)
	if err != nil {
		return 0, filter.Because("cannot read: "+command.QuoteIfNeeded(name), err)
	}
	defer in.Close()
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
	return count, filter.Because("read failed: "+command.QuoteIfNeeded(name), in.Err())
}

// sorted returns the lines to print. It reuses text.lines.
func (s *sorter) sorted(c *command.Call, text heldLines) ([]record, error) {
	lines, scratch := text.lines, make([]record, len(text.lines))
	if len(s.keys) == 0 {
		if s.sortWhole(text.data, lines, scratch); s.unique {
			lines = slices.CompactFunc(lines, func(a, b record) bool { return bytes.Equal(a.in(text.data), b.in(text.data)) })
		}
		return lines, nil
	}
	codes, err := s.encode(c, text)
	if err != nil {
		return nil, err
	}
	sortRecords(codes, lines, scratch)
	c.Checkpoint()
	kept := 0
	for start, end := 0, 0; start < len(lines); start = end {
		for code := lines[start].in(codes); end < len(lines) && bytes.Equal(lines[end].in(codes), code); end++ {
			place := codes[lines[end].end:]
			lines[end] = newRecord(text.data, int(binary.LittleEndian.Uint32(place)), int(binary.LittleEndian.Uint32(place[4:])))
		}
		if s.unique {
			lines[kept] = lines[start]
			kept++
			continue
		}
		if kept = end; !s.stable && end-start > 1 {
			s.sortWhole(text.data, lines[start:end], scratch[start:end])
		}
	}
	return lines[:kept], nil
}

// sortWhole orders lines by all their bytes, which also breaks ties between keys.
func (s *sorter) sortWhole(data []byte, lines, scratch []record) {
	if sortRecords(data, lines, scratch); s.global.reverse {
		slices.Reverse(lines)
	}
}

// encode points each record at the code of its line's keys. The line's own start and end follow that code.
func (s *sorter) encode(c *command.Call, text heldLines) (codes []byte, err error) {
	var code []byte
	codes = grow(c, nil, 24*len(text.lines))
	for i, line := range text.lines {
		if i%manyRecords == 0 {
			c.Checkpoint()
		}
		code = s.appendKeys(code[:0], line.in(text.data))
		code = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(code, line.start), line.end)
		start := len(codes)
		if start+len(code) > maxHeld {
			return nil, errTooLarge
		}
		codes = append(grow(c, codes, len(code)), code...)
		text.lines[i] = newRecord(codes, start, len(codes)-8)
	}
	return codes, nil
}

// appendOrder codes all that decides a line's place, for comparing two lines at a time.
func (s *sorter) appendOrder(code, line []byte) []byte {
	code = s.appendKeys(code, line)
	if start := len(code); len(s.keys) == 0 || !s.stable && !s.unique {
		if code = appendText(code, line); s.global.reverse {
			invert(code[start:])
		}
	}
	return code
}

// merged takes the least first line of the files, again and again, whether or not they are in order.
func (s *sorter) merged(c *command.Call, text heldLines) (lines []record) {
	type source struct {
		lines []record
		code  []byte
	}
	var sources []source
	start := 0
	for _, end := range text.fileEnds {
		if end > start {
			sources = append(sources, source{text.lines[start:end], s.appendOrder(nil, text.lines[start].in(text.data))})
		}
		start = end
	}
	var last []byte
	for len(sources) > 0 {
		c.Checkpoint()
		least := 0
		for i := range sources {
			if bytes.Compare(sources[i].code, sources[least].code) < 0 {
				least = i
			}
		}
		from := &sources[least]
		if !s.unique || !bytes.Equal(last, from.code) {
			lines, last = append(lines, from.lines[0]), append(last[:0], from.code...)
		}
		if from.lines = from.lines[1:]; len(from.lines) == 0 {
			sources = slices.Delete(sources, least, least+1)
		} else {
			from.code = s.appendOrder(from.code[:0], from.lines[0].in(text.data))
		}
	}
	return lines
}

func (s *sorter) checkOrder(c *command.Call, names []string) error {
	switch {
	case s.check && s.checkQuietly:
		return errors.New("options '-cC' are incompatible")
	case len(names) > 1:
		return fmt.Errorf("extra operand %s not allowed with -c", command.Quote(names[1]))
	case s.output != "":
		return errors.New("options '-co' are incompatible")
	}
	in, err := c.Open(names[0])
	if err != nil {
		return filter.Because("open failed: "+command.QuoteIfNeeded(names[0]), err)
	}
	defer in.Close()
	var previous, code []byte
	number := 0
	for line := range in.Lines(s.terminator) {
		number++
		previous, code = code, s.appendOrder(previous[:0], line)
		if order := bytes.Compare(previous, code); order > 0 || order == 0 && s.unique {
			if s.check {
				c.Warnf("%s:%d: disorder: %s", names[0], number, line)
			}
			return command.Exit(1)
		}
	}
	return filter.Because("read failed: "+command.QuoteIfNeeded(names[0]), in.Err())
}
