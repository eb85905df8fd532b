package diff

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/internal/base/linediff"
	"lx/internal/base/quoting"
	"lx/vfs"
)

const (
	// binaryProbe is how much of a file GNU diff searches for a NUL.
	binaryProbe = 4096
	// maxGuess bounds the room that is made for a pipe before it is read.
	maxGuess = 64 << 20
)

// size is negative where it is not known.
func (f *file) size() int {
	if f.data != nil {
		return len(f.data)
	}
	if f.info != nil && f.info.Mode().IsRegular() {
		if size, err := vfs.Size(f.info); err == nil {
			return int(size)
		}
	}
	return filter.Unsized
}

func (f *file) binary() bool {
	return bytes.IndexByte(f.data[:min(len(f.data), binaryProbe)], 0) >= 0
}

// read loads the files, and returns how much it reserved for them.
func (d *diff) read(p *pair) (reserved int, ok bool) {
	for i := range p {
		f := &p[i]
		if i == 1 && f.path == p[0].path {
			f.data = p[0].data
		} else if !f.absent {
			size, err := d.load(f, p[1-i].size())
			if reserved += size; err != nil {
				d.call.Failf("%s: %v", f.path, err)
				return reserved, false
			}
		}
	}
	return reserved, true
}

// load is Call.ReadAll with a reservation that can be given back, since a tree may not fit at once.
// A pipe is expected to bring about as much as the other file holds.
func (d *diff) load(f *file, other int) (reserved int, err error) {
	if f.path != "-" {
		if data, ok := d.call.FS.ReadShared(f.path); ok {
			f.data = data
			return 0, nil
		}
	}
	in, err := d.call.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	reserved = max(f.size(), 0)
	d.call.Reserve(reserved)
	if f.data = make([]byte, 0, reserved); reserved == 0 && other > 0 && other < maxGuess {
		f.data = make([]byte, 0, other+other/8)
	}
	for block := range filter.Blocks(in) {
		excess := max(len(f.data)+len(block)-reserved, 0)
		if d.call.Reserve(excess); len(block) > cap(f.data)-len(f.data) {
			f.data = append(make([]byte, 0, 2*len(f.data)+len(block)), f.data...) // Append alone would copy five times as much.
		}
		f.data, reserved = append(f.data, block...), reserved+excess
	}
	return reserved, in.Err()
}

func (d *diff) compareFiles(p *pair, nested bool) {
	if a, b := p[0].size(), p[1].size(); d.brief && !d.lenient() && min(a, b) >= 0 {
		if same, err := d.sameBytes(p, a == b); err != nil {
			d.call.Failf("%v", err)
		} else {
			d.conclude(p, same, false)
		}
		return
	}
	reserved, ok := d.read(p)
	defer func() {
		d.call.Release(reserved)
		p[0].data, p[1].data = nil, nil
	}()
	if !ok {
		return
	}
	same := bytes.Equal(p[0].data, p[1].data)
	binary := !d.text && (p[0].binary() || p[1].binary())
	if !binary && (!same && (d.lenient() || !d.brief) || d.showsCommonLines() && !d.brief) {
		same = d.compareLines(p, nested)
	}
	d.conclude(p, same, binary)
}

// sameBytes compares two regular files without holding them.
func (d *diff) sameBytes(p *pair, sameSize bool) (same bool, err error) {
	if !sameSize {
		return false, nil
	}
	err = filter.Read(d.call, p[0].path, func(a *command.Input) error {
		return filter.Read(d.call, p[1].path, func(b *command.Input) error {
			for block := range filter.Blocks(a) {
				if !bytes.HasPrefix(b.Peek(len(block)), block) {
					return nil
				}
				b.Discard(len(block))
			}
			same = len(b.Peek(1)) == 0
			return nil
		})
	})
	return same, err
}

// lenient reports whether files of different bytes can count as the same.
func (d *diff) lenient() bool { return !d.exact() || d.stripCR || d.ignoreBlank || d.ignored != nil }

func (d *diff) conclude(p *pair, same, binary bool) {
	switch first, second := d.label(p, 0), d.label(p, 1); {
	case same && d.reportSame:
		d.call.Out.Printf("Files %s and %s are identical\n", first, second)
	case !same && d.brief:
		d.call.Out.Printf("Files %s and %s differ\n", first, second)
	case !same && binary:
		d.call.Out.Printf("Binary files %s and %s differ\n", first, second)
	}
	if !same {
		d.differ()
	}
}

func (d *diff) showsCommonLines() bool {
	return d.style == styleMerged || d.style == styleSideBySide && !d.suppressCommon
}

func (d *diff) label(p *pair, side int) string {
	if side < len(d.labels) {
		return d.labels[side]
	}
	return p[side].path
}

// compareLines prints the differences, and reports whether there were none.
func (d *diff) compareLines(p *pair, nested bool) (same bool) {
	old, edited := d.prepare(p, 0), d.prepare(p, 1)
	working := linediff.BytesPerLine * (bytes.Count(old, newline) + bytes.Count(edited, newline))
	options := linediff.Options{Horizon: max(d.horizon, d.context), Minimal: d.minimal}
	if !d.exact() {
		options.Key, working = d.key, working+len(old)+len(edited)
	}
	d.call.Reserve(working)
	defer d.call.Release(working)
	result := linediff.Compare(d.ctx, old, edited, options)
	d.call.Checkpoint()
	for i := range result.Changes {
		change := &result.Changes[i]
		change.Ignorable = d.ignores(result.Old, change.Old) && d.ignores(result.New, change.New)
	}
	same = !slices.ContainsFunc(result.Changes, func(c linediff.Change) bool { return !c.Ignorable })
	if d.brief || same && !d.showsCommonLines() {
		return same
	}
	if nested {
		d.call.Out.Printf("diff%s %s %s\n", d.switches(), quoteName(d.label(p, 0)), quoteName(d.label(p, 1)))
	}
	d.print(p, result)
	return same
}

func (d *diff) prepare(p *pair, side int) []byte {
	data := p[side].data
	if d.stripCR {
		data = bytes.ReplaceAll(data, []byte("\r\n"), newline)
	}
	if d.style == styleEd && len(data) > 0 && !bytes.HasSuffix(data, newline) {
		d.call.Failf("%s: No newline at end of file\n", d.label(p, side))
		data = append(slices.Clip(data), '\n')
	}
	return data
}

func (d *diff) ignores(text linediff.Text, span linediff.Span) bool {
	for i := span.Start; i < span.End; i++ {
		line := bytes.TrimSuffix(text.Line(i), newline)
		blank := len(line) == 0 || d.trimsLines() && len(bytes.TrimLeft(line, whiteSpace)) == 0
		if (!blank || !d.ignoreBlank) && (d.ignored == nil || !d.matches(d.ignored, line)) {
			return false
		}
	}
	return true
}

// printHeaders names the two files above unified or context hunks.
func (d *diff) printHeaders(p *pair, timeLayout string, marks ...string) {
	now, err := clock.Now(d.call)
	if err != nil {
		d.call.Note("%v", err)
	}
	for i, f := range p {
		modified := now
		if f.absent {
			modified = time.Unix(0, 0)
		} else if f.info != nil {
			modified = f.info.ModTime()
		}
		name := quoteName(f.path) + "\t" + modified.In(now.Location()).Format(timeLayout)
		if i < len(d.labels) {
			name = d.labels[i]
		}
		d.call.Out.Println(linediff.Paint(d.palette.Header, marks[i]+" "+name))
	}
}

// quoteName writes a name as a C string if it holds a space or a byte that is not plain ASCII.
func quoteName(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b >= 0x80 || b == '"' || b == '\\' {
			escaped.WriteString(quoting.Escape(string([]byte{b})))
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}
