package dump

import (
	"context"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
)

var hexdumpCommand = command.Command{
	Name: "hexdump", Aliases: []string{"hd"}, Usage: "[OPTION]... [FILE]...", Summary: "show bytes in hexadecimal and other forms",
	Details: `FORMAT is units of [COUNT]/[BYTES] "TEXT", where TEXT has printf's conversions, %_p for a printable
character, %_c for an escaped one, %_ax for the offset and %_Ax for the last offset. hd is hexdump -C.`,
	New: command.New[hexdump],
}

type hexdump struct {
	window
	repeats
	formats []hexFormat
}

const canonicalFormats = `"%08.8_Ax\n"` + "\n" + `"%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x "` + "\n" + `"  |" 16/1 "%_p" "|\n"`

func offsetThen(unit string) string { return `"%07.7_Ax\n"` + "\n" + `"%07.7_ax " ` + unit + ` "\n"` }

func (h *hexdump) Flags(set *option.Set) {
	h.window = wholeInput()
	preset := func(spec, help, formats string) {
		set.Value(spec, help, func(string) error { return h.addFormats(formats) })
	}
	preset("-b, --one-byte-octal", "show each byte in octal", offsetThen(`16/1 "%03o "`))
	preset("-c, --one-byte-char", "show each byte as a character", offsetThen(`16/1 "%3_c "`))
	preset("-C, --canonical", "show each byte in hexadecimal, then the text", canonicalFormats)
	preset("-d, --two-bytes-decimal", "show pairs of bytes in decimal", offsetThen(`8/2 "  %05u "`))
	preset("-o, --two-bytes-octal", "show pairs of bytes in octal", offsetThen(`8/2 " %06o "`))
	preset("-x, --two-bytes-hex", "show pairs of bytes in hexadecimal", offsetThen(`8/2 "   %04x "`))
	set.Value("-e, --format=FORMAT", "show the bytes in this format", h.addFormats)
	set.Value("-n, --length=N", "show at most N bytes", offsetFlag(&h.most, "failed to parse length:"))
	set.Value("-s, --skip=N", "skip N bytes first", offsetFlag(&h.skip, "failed to parse offset:"))
	set.Bool(&h.shown, "-v, --no-squeezing", "print repeated lines, not *")
}

func (h *hexdump) addFormats(lines string) error {
	for line := range strings.Lines(lines) {
		format, err := parseHexFormat(line)
		if err != nil {
			return err
		}
		h.formats = append(h.formats, format)
	}
	return nil
}

func (h *hexdump) Run(_ context.Context, c *command.Call) error {
	if h.formats == nil {
		usual := offsetThen(`8/2 "%04x "`)
		if c.Name == "hd" {
			usual = canonicalFormats
		}
		if err := h.addFormats(usual); err != nil {
			return err
		}
	}
	size := 0
	for _, format := range h.formats {
		size = max(size, format.size())
	}
	if size > widestRow {
		return fmt.Errorf("a format may take at most %d bytes", widestRow)
	} else if size == 0 || h.most == 0 {
		return nil
	}
	for _, format := range h.formats {
		format.stretch(size)
	}
	for offset, row := range h.rows(c.Inputs(c.Args), size) {
		if !h.hides(c, row) {
			for _, format := range h.formats {
				format.print(c.Out, offset, row)
			}
		}
	}
	h.printEnd(c.Out)
	return nil
}

// printEnd prints the last unit that shows the final offset.
func (h *hexdump) printEnd(out *command.Output) {
	var ending hexUnit
	for _, format := range h.formats {
		for _, unit := range format {
			if unit.isEnding {
				ending = unit
			}
		}
	}
	if ending.isEnding = false; h.offset > 0 {
		hexFormat{ending}.print(out, h.offset, nil)
	}
}
