package regex

import "unicode/utf8"

// The classes that every alphabet begins with.
const (
	// classUnknown stands for a byte not yet met, or part of a longer character.
	classUnknown = iota
	classEnd
)

const pageSize = 256

// alphabet groups characters that a program cannot tell apart. It learns them as
// the text shows them, so a pattern pays for no script that the text lacks.
type alphabet struct {
	*program
	classOfByte [256]uint32
	pages       []*[pageSize]uint32
	// members holds one character of each class.
	members     []rune
	bySignature map[string]uint32
	signature   []byte
}

func (a *alphabet) classAt(text []byte, pos int) (class uint32, size int) {
	if pos == len(text) {
		return classEnd, 1
	}
	b := text[pos]
	if class = a.classOfByte[b]; class != classUnknown {
		return class, 1
	}
	r, size := decode(text[pos:], a.options.Bytes)
	if b < utf8.RuneSelf || a.bytewise {
		a.classOfByte[b] = a.classify(r)
		return a.classOfByte[b], 1
	}
	page := int(r / pageSize)
	if page >= len(a.pages) {
		a.pages = append(a.pages, make([]*[pageSize]uint32, page+1-len(a.pages))...)
	}
	if a.pages[page] == nil {
		a.pages[page] = new([pageSize]uint32)
	}
	known := &a.pages[page][r%pageSize]
	if *known == classUnknown {
		*known = a.classify(r)
	}
	return *known, size
}

func (a *alphabet) classify(r rune) uint32 {
	a.signature = append(a.signature[:0], byte(a.sideOf(r)))
	for i, set := range a.sets {
		if set.has(r) {
			a.signature = append(a.signature, byte(i), byte(i>>8), byte(i>>16))
		}
	}
	class, ok := a.bySignature[string(a.signature)]
	if !ok {
		class = uint32(len(a.members))
		a.members = append(a.members, r)
		a.bySignature[string(a.signature)] = class
	}
	return class
}
