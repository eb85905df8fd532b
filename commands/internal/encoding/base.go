package encoding

import (
	"context"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var (
	base64Command = command.Command{
		Name: "base64", Usage: "[OPTION]... [FILE]", Summary: "encode or decode base64",
		New: func() command.Program {
			return &base{
				alphabet: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", bits: 6, group: 4,
				encoder: func(w io.Writer) io.WriteCloser { return base64.NewEncoder(base64.StdEncoding, w) },
			}
		},
	}
	base32Command = command.Command{
		Name: "base32", Usage: "[OPTION]... [FILE]", Summary: "encode or decode base32",
		New: func() command.Program {
			return &base{
				alphabet: "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", bits: 5, group: 8,
				encoder: func(w io.Writer) io.WriteCloser { return base32.NewEncoder(base32.StdEncoding, w) },
			}
		},
	}
)

type base struct {
	alphabet string
	// Each digit has bits bits, and padding fills a group of digits.
	bits, group int
	encoder     func(io.Writer) io.WriteCloser

	decodes, skipsGarbage bool
	width                 int
}

var errInvalidInput = errors.New("invalid input")

func (b *base) Flags(set *option.Set) {
	b.width = 76
	set.Bool(&b.decodes, "-d, --decode", "decode")
	set.Bool(&b.skipsGarbage, "-i, --ignore-garbage", "when decoding, pass over what is not in the alphabet")
	filter.Int(set, &b.width, 0, "-w, --wrap=N", "break lines at N characters, not 76; 0 for never", "invalid wrap size")
}

func (b *base) Run(_ context.Context, c *command.Call) error {
	return filter.Sole(c, func(in *command.Input) error {
		if b.decodes {
			return b.decode(c.Out, in)
		}
		lines := &wrapper{out: c.Out, width: b.width}
		encoder := b.encoder(lines)
		_, err := io.Copy(encoder, in)
		if err = errors.Join(err, encoder.Close()); lines.column > 0 {
			c.Out.Byte('\n')
		}
		return err
	})
}

// decode is not the library's, because GNU prints every whole byte before an error, and reads on after padding.
func (b *base) decode(out *command.Output, in *command.Input) error {
	var values [256]int8
	for i := range values {
		values[i] = int8(strings.IndexByte(b.alphabet, byte(i)))
	}
	held, heldBits, place, padded := 0, 0, 0, false
	for block := range filter.Blocks(in) {
		for _, char := range block {
			switch value := values[char]; {
			case value >= 0 && !padded:
				if held, heldBits = held<<b.bits|int(value), heldBits+b.bits; heldBits >= 8 {
					heldBits -= 8
					out.Byte(byte(held >> heldBits))
				}
			case char == '=' && place > 0 && heldBits < b.bits:
				padded = true
			case char == '\n' || b.skipsGarbage && value < 0 && char != '=':
				continue
			default:
				return errInvalidInput
			}
			if place++; place == b.group {
				heldBits, place, padded = 0, 0, false
			}
		}
	}
	if place > 0 {
		return errInvalidInput
	}
	return nil
}

// wrapper breaks what is written into lines, unless width is 0.
type wrapper struct {
	out           *command.Output
	width, column int
}

func (w *wrapper) Write(p []byte) (int, error) {
	rest := p
	for w.width > 0 && w.column+len(rest) >= w.width {
		w.out.Line(rest[:w.width-w.column])
		rest, w.column = rest[w.width-w.column:], 0
	}
	if w.out.Bytes(rest); w.width > 0 {
		w.column += len(rest)
	}
	return len(p), nil
}
