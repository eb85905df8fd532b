package dump

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// image is the bytes that a dump describes.
type image struct {
	call *command.Call
	data []byte
}

func (m *image) set(at int, b byte) {
	if at >= cap(m.data) {
		room := at + at/4 + 1
		m.call.Reserve(room - cap(m.data))
		m.data = append(make([]byte, 0, room), m.data...)
	}
	m.data = m.data[:max(len(m.data), at+1)]
	m.data[at] = b
}

// revert patches the output file, and keeps its other bytes.
func (x *xxd) revert(ctx context.Context, c *command.Call, in *command.Input, output string) error {
	result := image{call: c}
	if output != "" {
		existing, err := c.ReadAll(output)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return filter.Named(output, err)
		}
		result.data = slices.Clip(slices.Clone(existing))
	}
	shift := x.skip
	if x.fromEnd {
		shift = -shift
	}
	if x.style == xxdPlain {
		result.readPlain(in, max(shift, 0))
	} else if err := result.readDump(in, shift, x.columns); err != nil {
		return err
	}
	return filter.Save(ctx, c, output, filter.Replace, result.data)
}

func hexValue(b byte) int {
	if filter.IsDigit(b) {
		return int(b - '0')
	} else if b = filter.Upper(b); 'A' <= b && b <= 'F' {
		return int(b-'A') + 10
	}
	return -1
}

// readPlain pairs digits across blanks. Anything else parts them.
func (m *image) readPlain(in *command.Input, at int) {
	high := -1
	for block := range filter.Blocks(in) {
		for _, b := range block {
			if low := hexValue(b); high >= 0 && low >= 0 {
				m.set(at, byte(high<<4|low))
				at, high = at+1, -1
			} else if !filter.IsBlank(b) && b != '\r' {
				high = low
			}
		}
	}
}

// readDump takes from each line an offset, then bytes up to two blanks in a row.
func (m *image) readDump(in *command.Input, shift, columns int) error {
	for line := range in.Lines('\n') {
		label, digits, _ := strings.Cut(strings.Replace(strings.TrimSpace(string(line)), ":", " ", 1), " ")
		offset, err := strconv.ParseUint(label, 16, 60)
		if err != nil {
			continue
		} else if int(offset)+shift < 0 {
			return errors.New("Sorry, cannot seek backwards.")
		}
		digits = strings.TrimLeft(digits, " ")
		for i := 0; i < columns && len(digits) > 1 && hexValue(digits[0]) >= 0 && hexValue(digits[1]) >= 0; i++ {
			m.set(int(offset)+shift+i, byte(hexValue(digits[0])<<4|hexValue(digits[1])))
			digits = strings.TrimPrefix(digits[2:], " ")
		}
	}
	return nil
}
