package awk

import (
	"strings"

	"lx/commands/command"
)

// separator is a value of RS: a pattern, a paragraph break, or else one byte.
type separator struct {
	pattern   *pattern
	paragraph bool
	end       byte
}

func (m *machine) recordSeparator() separator {
	switch source := m.toText(m.rs.value); {
	case source == "":
		return separator{paragraph: true}
	case len(source) > 1 || m.rs.kind == kindRegex:
		return separator{pattern: m.patternOf(source)}
	default:
		return separator{end: source[0]}
	}
}

// reader cuts an input into records. It copies a block at a time, and records are parts of that copy.
type reader struct {
	in *command.Input
	// block[next:] is unread. What is before it keeps ^ in RS from matching there.
	block string
	next  int
}

// fill reads more, and reports whether there was any.
func (m *machine) fill(r *reader) bool {
	const blockSize = 32 << 10
	unread := len(r.block) - r.next
	// A long record at least doubles each time, so that reading it is linear.
	more := r.in.Peek(max(1, unread/blockSize*blockSize))
	kept := min(r.next, 1)
	if more = more[:min(len(more), max(blockSize-unread-kept, unread))]; len(more) == 0 {
		return false
	}
	if unread > blockSize {
		m.charge(unread + len(more))
	}
	var block strings.Builder
	block.Grow(kept + unread + len(more))
	block.WriteString(r.block[r.next-kept:])
	block.Write(more)
	r.block, r.next = block.String(), kept
	r.in.Discard(len(more))
	return true
}

// read returns the next record, and sets RT.
func (m *machine) read(r *reader) (line string, ok bool) {
	rs := &m.main.separator
	if rs.pattern != nil || rs.paragraph {
		return m.readToPattern(r, rs)
	}
	for searched := 0; ; {
		unread := r.block[r.next:]
		if i := strings.IndexByte(unread[searched:], rs.end); i >= 0 {
			return m.take(r, searched+i, searched+i+1), true
		}
		if searched = len(unread); !m.fill(r) {
			return m.takeRest(r, searched)
		}
	}
}

// take consumes a record of that length, and its terminator up to end.
func (m *machine) take(r *reader, length, end int) string {
	unread := r.block[r.next:]
	r.next += end
	m.rt.text = unread[length:end]
	return unread[:length]
}

func (m *machine) takeRest(r *reader, length int) (line string, ok bool) {
	if r.next == len(r.block) {
		return "", false
	}
	return m.take(r, length, len(r.block)-r.next), true
}

func (m *machine) findSeparator(r *reader, rs *separator) (start, end int) {
	if !rs.paragraph {
		return m.findNonEmpty(rs.pattern, r.block, r.next)
	}
	r.next = len(r.block) - len(strings.TrimLeft(r.block[r.next:], "\n"))
	length := strings.Index(r.block[r.next:], "\n\n")
	if length < 0 {
		return -1, -1
	}
	return r.next + length, len(r.block) - len(strings.TrimLeft(r.block[r.next+length:], "\n"))
}

func (m *machine) readToPattern(r *reader, rs *separator) (line string, ok bool) {
	// A match this near the end of the block might go on in the next.
	const margin = 256
	for ended := false; ; ended = !m.fill(r) {
		start, end := m.findSeparator(r, rs)
		switch unread := r.block[r.next:]; {
		case start >= 0 && (ended || end+margin < len(r.block)):
			return m.take(r, start-r.next, end-r.next), true
		case ended && rs.paragraph:
			return m.takeRest(r, len(strings.TrimSuffix(unread, "\n")))
		case ended:
			return m.takeRest(r, len(unread))
		}
	}
}
