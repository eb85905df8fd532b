package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
	"lx/internal/base/quoting"
	"lx/vfs"
)

var fileCommand = command.Command{
	Name: "file", Usage: "[OPTION]... FILE...", Summary: "tell what kind of data files hold",
	Details: "It knows text and its encodings, scripts, JSON, CSV, HTML, XML, diffs, PDF, images, archives and Office files.\n" +
		"Other text is plain text, whatever its language, and anything else is data.",
	New: command.New[file],
}

// maxSample is how much of a file is looked at.
const maxSample = 1 << 20

type file struct {
	brief, mimeType, mimeEncoding bool
	follow, noPad, nul, strict    bool
	separator                     string
	nameLists                     []string
}

// verdict is what a file turns out to be. An empty charset is binary.
type verdict struct{ description, mime, charset string }

// Flags declares the flags of file 5.
func (f *file) Flags(set *option.Set) {
	f.separator = ":"
	set.Bool(&f.brief, "-b, --brief", "do not print names")
	set.Func("-i, --mime", "print MIME types and encodings", func() { f.mimeType, f.mimeEncoding = true, true })
	set.Bool(&f.mimeType, "--mime-type", "print MIME types")
	set.Bool(&f.mimeEncoding, "--mime-encoding", "print encodings")
	set.Bool(&f.follow, "-L, --dereference", "follow links")
	option.Choice(set, &f.follow, false, "-h, --no-dereference", "do not follow links")
	set.Strings(&f.nameLists, "-f, --files-from=FILE", "read names from the lines of FILE")
	set.String(&f.separator, "-F, --separator=TEXT", "print TEXT after each name")
	set.Bool(&f.noPad, "-N, --no-pad", "do not line up the descriptions")
	set.Bool(&f.nul, "-0, --print0", "print NUL after each name")
	set.Bool(&f.strict, "-E", "fail on a missing file")
	set.Ignore("-n, --no-buffer, -p, --preserve-date", "")
}

// Run describes each file.
func (f *file) Run(_ context.Context, c *command.Call) error {
	var names []string
	for _, list := range f.nameLists {
		text, err := filter.ReadAll(c, list)
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(text)) {
			names = append(names, strings.TrimSuffix(line, "\n"))
		}
	}
	if names = append(names, c.Args...); len(names)+len(f.nameLists) == 0 {
		return needOperands(c)
	}
	widest := 0
	for _, name := range names {
		widest = max(widest, meta.Width(label(name)))
	}
	for name := range c.Prefetched(names) {
		found, err := f.examine(c, name)
		text := f.describe(found)
		if err != nil && (f.strict || !vfs.IsMissing(err)) {
			c.Failf("%s: %v", command.QuoteIfNeeded(name), err)
			continue
		} else if err != nil {
			text = "cannot open `" + label(name) + "' (" + vfs.Reason(err) + ")"
		}
		c.Out.Println(f.heading(label(name), widest) + text)
	}
	return nil
}

func label(name string) string {
	if name == "-" {
		return "/dev/stdin"
	}
	return quoting.Respell(name, "", quoting.Octal)
}

func (f *file) heading(name string, widest int) string {
	padding := " "
	if f.brief {
		return ""
	} else if !f.noPad {
		padding += strings.Repeat(" ", widest-meta.Width(name))
	}
	if f.nul {
		name += "\x00"
	}
	return name + f.separator + padding
}

func (f *file) describe(found verdict) string {
	switch charset := cmp.Or(found.charset, "binary"); {
	case f.mimeType && f.mimeEncoding:
		return found.mime + "; charset=" + charset
	case f.mimeType:
		return found.mime
	case f.mimeEncoding:
		return charset
	}
	return quoting.Respell(found.description, "", quoting.Octal)
}

func (f *file) examine(c *command.Call, name string) (verdict, error) {
	if name != "-" {
		stat := c.FS.Lstat
		if f.follow {
			stat = c.FS.Stat
		}
		if info, err := stat(name); err != nil {
			return verdict{}, err
		} else if !info.Mode().IsRegular() {
			return special(c.FS, name, info.Mode()), nil
		}
	}
	in, err := c.Open(name)
	if err != nil {
		return verdict{}, err
	}
	defer in.Close()
	sample := in.Peek(maxSample)
	return identify(sample[:min(len(sample), maxSample)]), in.Err()
}

func special(view *vfs.View, name string, mode fs.FileMode) verdict {
	kind := meta.KindOf(mode)
	switch {
	case meta.IsLink(mode):
		target, _ := view.Readlink(name) // It was just seen to be a link.
		if _, err := view.Stat(name); err != nil {
			return verdict{description: "broken symbolic link to " + target, mime: "inode/symlink"}
		}
		return verdict{description: "symbolic link to " + target, mime: "inode/symlink"}
	case mode&fs.ModeDevice != 0:
		return verdict{description: strings.TrimSuffix(kind.Name, " file"), mime: "inode/" + kind.Tag + "device"}
	}
	return verdict{description: kind.Name, mime: "inode/" + kind.Tag}
}

func identify(data []byte) verdict {
	switch len(data) {
	case 0:
		return verdict{description: "empty", mime: "inode/x-empty"}
	case 1:
		return verdict{description: "very short file (no magic)", mime: "application/octet-stream"}
	}
	text, isText := identifyText(data)
	if found, ok := identifyBinary(data); ok {
		found.charset = text.charset
		return found
	} else if isText {
		return text
	}
	return verdict{description: "data", mime: "application/octet-stream"}
}
