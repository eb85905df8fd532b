package tokenizer

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

// charsmap is SentencePiece's table of what to write in place of some texts.
// Stored, it is the u32 size of a double-array trie, the trie, and the replacements, each ended by a NUL.
type charsmap struct{ cells, replacements []byte }

// cell is a u32 of the trie. A node has the byte that leads to it, whether a key
// ends there, and how far away its children are. Its child for the byte 0 is no
// node: that has the top bit set, and says where the key's replacement starts.
type cell uint32

const valueBit cell = 1 << 31

func (c cell) isNodeFor(label byte) bool { return c&valueBit == 0 && byte(c) == label }
func (c cell) endsKey() bool             { return c>>8&1 == 1 }

// distance is joined to the node's place by XOR. A long one is counted in blocks of 256.
func (c cell) distance() int {
	if c>>9&1 == 1 {
		return int(c>>10) * 256
	}
	return int(c >> 10)
}

func newCharsmap(stored []byte) (normalizer, error) {
	if len(stored) < 4 || int64(le.Uint32(stored)) > int64(len(stored)-4) {
		return nil, errors.New("its precompiled_charsmap is damaged")
	}
	end := 4 + int(le.Uint32(stored))
	return charsmap{stored[4:end], stored[end:]}.normalize, nil
}

func (m charsmap) cell(place int) cell {
	if 4*place+4 > len(m.cells) {
		return valueBit
	}
	return cell(le.Uint32(m.cells[4*place:]))
}

// longest finds the longest key that text starts with. Its length is 0 if there is none.
func (m charsmap) longest(text string) (length int, replacement []byte) {
	children := m.cell(0).distance()
	for i := range len(text) {
		place := children ^ int(text[i])
		node := m.cell(place)
		if !node.isNodeFor(text[i]) {
			break
		}
		children = place ^ node.distance()
		if start := int(m.cell(children) &^ valueBit); node.endsKey() && start < len(m.replacements) {
			length = i + 1
			replacement, _, _ = bytes.Cut(m.replacements[start:], []byte{0})
		}
	}
	return length, replacement
}

func (m charsmap) normalize(text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		length, replacement := m.longest(text)
		if length == 0 {
			_, length = utf8.DecodeRuneInString(text)
			out = append(out, text[:length]...)
		}
		out, text = append(out, replacement...), text[length:]
	}
	return strings.ToValidUTF8(string(out), "") // A damaged table can hold any bytes.
}
