package sorting

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var joinCommand = command.Command{
	Name: "join", Usage: "[OPTION]... FILE1 FILE2", Summary: "join the lines of two sorted files that share a field",
	Details: "FORMAT lists fields as FILE.FIELD, or 0 for the shared one; auto takes them from the first lines.",
	New:     command.New[join],
}

type join struct {
	pairing
	sides              [2]joinSide
	separator          int
	filler             string
	format             []outputField
	onlyUnpaired, auto bool
	foldCase, header   bool
	// spare is the rows that are done with.
	spare []*row
}

// outputField is a field of one side, counted from 0, or the shared field if side is -1.
type outputField struct{ side, field int }

func (j *join) Flags(set *option.Set) {
	j.separator = atBlanks
	unpaired := func(only bool) func(string) error {
		return func(value string) error {
			if value != "1" && value != "2" {
				return fmt.Errorf("invalid file number: %s", filter.Quote(value))
			}
			j.sides[value[0]-'1'].showUnpaired, j.onlyUnpaired = true, j.onlyUnpaired || only
			return nil
		}
	}
	keyOf := func(sides []joinSide) func(string) error {
		return func(value string) error {
			field, err := filter.ParseInt(value, 1, "invalid field number")
			for i := range sides {
				sides[i].key = field - 1
			}
			return err
		}
	}
	set.Value("-a FILE", "also print the lines of FILE, 1 or 2, that have no partner", unpaired(false))
	set.Value("-v FILE", "print only those lines", unpaired(true))
	set.String(&j.filler, "-e TEXT", "print TEXT for a field that is missing or empty")
	set.Bool(&j.foldCase, "-i, --ignore-case", "ignore the case of ASCII letters")
	set.Value("-1 FIELD", "join on this field of FILE1", keyOf(j.sides[:1]))
	set.Value("-2 FIELD", "join on this field of FILE2", keyOf(j.sides[1:]))
	set.Value("-j FIELD", "join on this field of both", keyOf(j.sides[:]))
	set.Value("-o FORMAT", "print these fields", j.addFormat)
	set.Value("-t CHAR", "part fields at CHAR, not at blanks", func(value string) error {
		return setSeparator(&j.separator, cmp.Or(value, "\n"))
	})
	set.Bool(&j.header, "--header", "join the first lines, whatever their keys")
	j.declare(set)
}

// Prepare joins to -o the fields that follow it as arguments of their own.
func (j *join) Prepare(args []string) (joined []string) {
	for i, arg := range args {
		_, err := parseOutputField(arg)
		if last := len(joined) - 1; err == nil && last > 0 && joined[last-1] == "-o" && i < len(args)-2 {
			joined[last] += "," + arg
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

func (j *join) addFormat(list string) error {
	if list == "auto" {
		j.auto = true
		return nil
	}
	for _, spec := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
		field, err := parseOutputField(spec)
		if err != nil {
			return err
		}
		j.format = append(j.format, field)
	}
	return nil
}

func parseOutputField(spec string) (outputField, error) {
	if spec == "0" {
		return outputField{side: -1}, nil
	} else if !strings.HasPrefix(spec, "1.") && !strings.HasPrefix(spec, "2.") {
		return outputField{}, fmt.Errorf("invalid field specifier: %s", filter.Quote(spec))
	}
	field, err := filter.ParseInt(spec[2:], 1, "invalid field number")
	return outputField{int(spec[0] - '1'), field - 1}, err
}

// row is a copy of a line, with its fields. It is nil where there is no line.
type row struct {
	text   []byte
	fields [][]byte
}

func (r *row) width() int {
	if r == nil {
		return 0
	}
	return len(r.fields)
}

func (r *row) field(index int) []byte {
	if index < r.width() {
		return r.fields[index]
	}
	return nil
}

type joinSide struct {
	key          int
	showUnpaired bool
	in           *command.Input
	// row is the current line, and previous the last one that was read.
	row, previous *row
	lines         int
	// firstWidth is the number of fields in the first line.
	firstWidth int
}

func (j *join) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 2 && c.Args[0] == "-" && c.Args[1] == "-" {
		return errors.New("both files cannot be standard input")
	}
	return j.read(c, func(first, second *command.Input) error {
		a, b := &j.sides[0], &j.sides[1]
		a.in, b.in = first, second
		err := j.advanceBoth(c)
		a.firstWidth, b.firstWidth = a.row.width(), b.row.width()
		if j.header && (a.row != nil || b.row != nil) {
			j.print(c.Out, [2]*row{a.row, b.row})
			a.previous, b.previous = nil, nil
			err = j.advanceBoth(c)
		}
		for err == nil && a.row != nil && b.row != nil {
			if order := j.compare(a.row.field(a.key), b.row.field(b.key)); order == 0 {
				err = j.pairRuns(c)
			} else {
				err = j.passOver(c, max(cmp.Compare(order, 0), 0))
				j.seenUnpaired = true
			}
		}
		for index := range j.sides {
			for side := &j.sides[index]; err == nil && side.row != nil && (side.showUnpaired || j.checks(index)); {
				err = j.passOver(c, index)
			}
		}
		return err
	})
}

func (j *join) compare(a, b []byte) int {
	if j.foldCase {
		return compareFolded(a, b)
	}
	return bytes.Compare(a, b)
}

func (j *join) advanceBoth(c *command.Call) error {
	if err := j.advance(c, 0); err != nil {
		return err
	}
	return j.advance(c, 1)
}

func (j *join) advance(c *command.Call, index int) error {
	side := &j.sides[index]
	line := side.in.Line(j.terminator)
	if side.row = nil; len(line) == 0 {
		return nil
	}
	line, _ = filter.Chomp(line, j.terminator)
	previous := side.previous
	side.row = j.newRow(line)
	side.previous = side.row
	side.lines++
	if previous != nil && j.checks(index) && j.compare(previous.field(side.key), side.row.field(side.key)) > 0 {
		return j.outOfOrder(c, index, fmt.Errorf("%s:%d: is not sorted: %s", side.in.Name, side.lines, line))
	}
	return nil
}

func (j *join) newRow(line []byte) (r *row) {
	if last := len(j.spare) - 1; last >= 0 {
		r, j.spare = j.spare[last], j.spare[:last]
	} else {
		r = new(row)
	}
	r.text = append(r.text[:0], line...)
	r.fields = j.fields(r.fields[:0], r.text)
	return r
}

// fields appends those of a line. Blanks at its end leave an empty last one.
func (j *join) fields(fields [][]byte, line []byte) [][]byte {
	start := 0
	if j.separator == atBlanks {
		start = skipBlanks(line, 0)
	}
	for more := start < len(line); more; {
		end := fieldEnd(line, start, j.separator)
		fields, more = append(fields, line[start:end]), end < len(line)
		if start = end + 1; j.separator == atBlanks {
			start = skipBlanks(line, end)
		}
	}
	return fields
}

// passOver moves past a line that has no partner.
func (j *join) passOver(c *command.Call, index int) error {
	var rows [2]*row
	if rows[index] = j.sides[index].row; j.sides[index].showUnpaired {
		j.print(c.Out, rows)
	}
	err := j.advance(c, index)
	j.spare = append(j.spare, rows[index])
	return err
}

// pairRuns prints every pair from the two runs of lines that have the current key.
func (j *join) pairRuns(c *command.Call) error {
	const rowBytes, fieldBytes = 64, 24
	var room [2][4]*row
	runs := [2][]*row{room[0][:0], room[1][:0]}
	key, held := j.sides[0].row.field(j.sides[0].key), 0
	for index := range j.sides {
		for side := &j.sides[index]; side.row != nil && j.compare(side.row.field(side.key), key) == 0; {
			if runs[index] = append(runs[index], side.row); len(runs[index]) > 1 {
				size := rowBytes + cap(side.row.text) + fieldBytes*cap(side.row.fields)
				c.Reserve(size)
				held += size
			}
			if err := j.advance(c, index); err != nil {
				return err
			}
		}
	}
	for _, a := range runs[0] {
		for i := 0; i < len(runs[1]) && !j.onlyUnpaired; i++ {
			j.print(c.Out, [2]*row{a, runs[1][i]})
		}
	}
	if held > 0 {
		c.Release(held)
	}
	const keptRows = 64 // What is kept no longer counts against the memory limit.
	j.spare = append(append(j.spare, runs[0]...), runs[1]...)
	j.spare = slices.Delete(j.spare, min(len(j.spare), keptRows), len(j.spare))
	return nil
}

func (j *join) print(out *command.Output, rows [2]*row) {
	format := j.format
	if format == nil {
		format = j.appendDefaultFormat(make([]outputField, 0, 32), rows)
	}
	for i, spec := range format {
		if i > 0 && j.separator == atBlanks {
			out.Byte(' ')
		} else if i > 0 {
			out.Byte(byte(j.separator))
		}
		if spec.side < 0 {
			if spec.side = 0; rows[0] == nil {
				spec.side = 1
			}
			spec.field = j.sides[spec.side].key
		}
		if field := rows[spec.side].field(spec.field); len(field) > 0 {
			out.Bytes(field)
		} else {
			out.Print(j.filler)
		}
	}
	out.Byte(j.terminator)
}

// appendDefaultFormat lists the shared field, then the other fields of each side.
func (j *join) appendDefaultFormat(format []outputField, rows [2]*row) []outputField {
	format = append(format, outputField{side: -1})
	for index, r := range rows {
		width := r.width()
		if j.auto {
			width = j.sides[index].firstWidth
		}
		for field := range width {
			if field != j.sides[index].key {
				format = append(format, outputField{index, field})
			}
		}
	}
	return format
}
