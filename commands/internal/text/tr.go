package text

import (
	"context"
	"errors"
	"slices"
	"sync"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var trCommand = command.Command{
	Name: "tr", Usage: "[OPTION]... SET1 [SET2]", Summary: "translate, squeeze or delete bytes",
	Details: `A set holds bytes, escapes such as \n and \012, ranges such as a-z, classes such as
[:alpha:], [=c=], and repeats: [c*N], or in SET2 [c*] to match the length of SET1.
As in GNU tr, a character of several bytes counts as that many.`,
	New: command.New[tr],
}

type tr struct {
	complement, deletes, squeezes, truncate bool

	mapped, deleted, squeezed [256]uint8
	// previous is the last byte written, or -1.
	previous int
}

func (t *tr) Flags(set *option.Set) {
	set.StopAtOperand = true
	set.Bool(&t.complement, "-c, -C, --complement", "use the bytes that are not in SET1")
	set.Bool(&t.deletes, "-d, --delete", "delete the bytes in SET1")
	set.Bool(&t.squeezes, "-s, --squeeze-repeats", "print one byte for a run of a byte in the last set")
	set.Bool(&t.truncate, "-t, --truncate-set1", "cut SET1 to the length of SET2")
}

var trBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (t *tr) Run(_ context.Context, c *command.Call) error {
	sets, err := t.parseSets(c)
	if err == nil {
		err = t.buildTables(sets)
	}
	if err != nil {
		return err
	}
	buffer := trBuffers.Get().(*[64 << 10]byte)
	defer trBuffers.Put(buffer)
	for in := range c.InputsFailing(nil, "", "read error: %[2]v") {
		for block := range filter.Blocks(in) {
			for piece := range slices.Chunk(block, len(buffer)) {
				c.Out.Bytes(t.apply(buffer[:len(piece)], piece))
			}
		}
	}
	return nil
}

func (t *tr) parseSets(c *command.Call) ([]byteSet, error) {
	least, most := 1, 2
	if t.deletes == t.squeezes {
		least = 2
	} else if t.deletes {
		most = 1
	}
	if err := filter.Operands(c.Args, least, most); err != nil {
		return nil, err
	}
	sets := make([]byteSet, len(c.Args))
	for i, text := range c.Args {
		var err error
		if sets[i], err = parseByteSet(text); err != nil {
			return nil, err
		}
		if sets[i].loneBackslash {
			c.Warnf("warning: an unescaped backslash at end of string is not portable")
		}
	}
	return sets, nil
}

func (t *tr) buildTables(sets []byteSet) error {
	first, last := &sets[0], &sets[len(sets)-1]
	switch {
	case len(first.fills) > 0:
		return errors.New("the [c*] repeat construct may not appear in string1")
	case len(last.fills) > 1:
		return errors.New("only one [c*] repeat construct may appear in string2")
	case len(last.fills) > 0 && t.deletes:
		return errors.New("the [c*] construct may appear in string2 only when translating")
	case t.complement:
		first.complement()
	}
	for b := range t.mapped {
		t.mapped[b] = byte(b)
	}
	if t.deletes {
		t.deleted = first.members()
	} else if len(sets) == 2 {
		last.fill(len(first.bytes))
		if err := t.checkTranslation(first, last); err != nil {
			return err
		}
		for i, b := range first.bytes {
			if i < len(last.bytes) || !t.truncate {
				t.mapped[b] = last.bytes[min(i, len(last.bytes)-1)]
			}
		}
	}
	t.squeezed, t.previous = last.members(), -1
	return nil
}

func (t *tr) checkTranslation(from, to *byteSet) error {
	isCase := func(class classAt) bool { return class.name == "upper" || class.name == "lower" }
	extends := len(from.bytes) > len(to.bytes) && !t.truncate
	for _, class := range to.classes {
		aligned := slices.ContainsFunc(from.classes, func(other classAt) bool { return isCase(other) && other.start == class.start })
		switch {
		case !isCase(class):
			return errors.New("when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'")
		case !aligned && !t.complement && class.start <= len(from.bytes):
			return errors.New("misaligned [:upper:] and/or [:lower:] construct")
		case extends && class.end == len(to.bytes):
			return errors.New("when translating with string1 longer than string2,\nthe latter string must not end with a character class")
		}
	}
	switch {
	case to.equivalence:
		return errors.New("[=c=] expressions may not appear in string2 when translating")
	case extends && len(to.bytes) == 0:
		return errors.New("when not truncating set1, string2 must be non-empty")
	case t.complement && len(from.classes) > 0 && (!extends && len(to.bytes) != len(from.bytes) || len(slices.Compact(slices.Clone(to.bytes))) > 1):
		return errors.New("when translating with complemented character classes,\nstring2 must map all characters in the domain to one")
	}
	return nil
}

// apply fills out, which is as long as text, and returns the part used.
func (t *tr) apply(out, text []byte) []byte {
	if t.deletes {
		text = dropBytes(out, text, &t.deleted)
	} else if !t.squeezes {
		return mapBytes(out, text, &t.mapped)
	}
	if t.squeezes {
		return t.squeeze(out, text)
	}
	return text
}

func mapBytes(out, text []byte, mapped *[256]uint8) []byte {
	out = out[:len(text)]
	for i, b := range text {
		out[i] = mapped[b]
	}
	return out
}

func dropBytes(out, text []byte, deleted *[256]uint8) []byte {
	n := 0
	for _, b := range text {
		out[n] = b
		n += int(deleted[b] ^ 1)
	}
	return out[:n]
}

// squeeze maps and squeezes in one pass.
func (t *tr) squeeze(out, text []byte) []byte {
	n, previous := 0, t.previous
	for _, b := range text {
		b = t.mapped[b]
		out[n] = b
		var repeated uint8
		if int(b) == previous {
			repeated = 1
		}
		n += int(repeated&t.squeezed[b] ^ 1)
		previous = int(b)
	}
	t.previous = previous
	return out[:n]
}
