package find

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/internal/base/quoting"
	"lx/vfs"
)

// bareAction returns the action that the word is, unless it takes a fixed argument. Otherwise it returns nil.
func (p *parser) bareAction() (found test, err error) {
	switch p.word {
	case "-prune":
		p.prunes = true
		return prune, nil
	case "-quit":
		return effect(func(f *file) bool {
			f.stopped = true
			return true
		}), nil
	case "-print":
		found = p.printer(p.c.Out, '\n')
	case "-print0":
		found = p.printer(p.c.Out, 0)
	case "-ls":
		found, err = lister(p.c.Out), p.needClock()
	case "-delete":
		p.deletes, p.walk.Leave, found = true, true, effect(remove)
	case "-exec", "-execdir", "-ok", "-okdir":
		found, err = p.execAction()
	}
	p.acts = p.acts || found != nil
	return found, err
}

// effect makes an action that is left out of a rehearsal, and after -quit.
func effect(do test) test {
	return func(f *file) bool { return f.rehearsal || f.stopped || do(f) }
}

func prune(f *file) bool {
	if !f.undecided {
		f.Skip()
	}
	return true
}

func (s *search) printer(out *command.Output, end byte) test {
	return effect(func(f *file) bool {
		if end == 0 || out != s.c.Out {
			out.Print(f.Path)
		} else {
			out.Print(meta.Shown(s.c, f.Path))
		}
		out.Byte(end)
		return true
	})
}

func lister(out *command.Output) test {
	return func(f *file) bool {
		size, known := f.size()
		if !known || f.stopped {
			return true
		}
		mode, modified := f.info.Mode(), f.info.ModTime().In(f.now.Location())
		out.Printf("%9d %6d %s %3d %-8s %-8s %8d %s %s", meta.Inode(f.c.FS, f.Path), meta.Usage(mode, size)/1024, meta.ModeString(mode),
			f.links(), meta.Owner, meta.Owner, size, clock.Format(meta.ListingTime(modified), modified), inASCII(f.Path))
		if target := f.linkTarget(); target != "" {
			out.Print(" -> " + inASCII(target))
		}
		out.Byte('\n')
		return true
	}
}

// inASCII writes a name as -ls does, with escapes for all but visible ASCII.
func inASCII(name string) string {
	var text strings.Builder
	for _, char := range quoting.C(name, ` "`) {
		if char < utf8.RuneSelf {
			text.WriteRune(char)
		} else {
			text.WriteString(quoting.Octal(string(char)))
		}
	}
	return text.String()
}

func remove(f *file) bool {
	if f.Path == "." {
		return true
	}
	// What was listed can have gone with its twin.
	err := f.c.FS.Remove(f.Path)
	if err != nil && !vfs.IsMissing(err) {
		f.c.Failf("cannot delete %s: %v", filter.Quote(f.Path), err)
		return false
	}
	return true
}

// sink is a file that actions write to.
type sink struct {
	name string
	out  *command.Output
	file io.Closer
}

func (s *search) openSink(name string) (*command.Output, error) {
	if name == "/dev/stdout" {
		return s.c.Out, nil
	}
	if i := slices.IndexFunc(s.sinks, func(open sink) bool { return s.c.FS.Abs(open.name) == s.c.FS.Abs(name) }); i >= 0 {
		return s.sinks[i].out, nil
	}
	file, err := s.c.FS.Create(name)
	if err != nil {
		return nil, filter.Because(filter.Quote(name), err)
	}
	out := command.NewOutput(s.ctx, file)
	s.sinks = append(s.sinks, sink{name, out, file})
	return out, nil
}

func (s *search) closeSinks() (err error) {
	for _, open := range s.sinks {
		err = cmp.Or(err, filter.Because(filter.Quote(open.name), open.file.Close()))
	}
	return err
}

func (p *parser) fileAction(name string) (test, error) {
	if p.acts = true; p.word == "-fprintf" && len(p.rest) == 0 {
		return nil, p.invalidArgument(name)
	}
	out, err := p.openSink(name)
	switch {
	case err != nil:
		return nil, err
	case p.word == "-fprintf":
		return p.formatter(out, p.take())
	case p.word == "-fls":
		return lister(out), p.needClock()
	case p.word == "-fprint0":
		return p.printer(out, 0), nil
	}
	return p.printer(out, '\n'), nil
}

// execAction reads a command, up to ";" or "{} +".
func (p *parser) execAction() (test, error) {
	asks, inDir := strings.HasPrefix(p.word, "-ok"), strings.HasSuffix(p.word, "dir")
	for end, arg := range p.rest {
		batched := arg == "+" && !asks && end > 0 && strings.Contains(p.rest[end-1], "{}")
		if arg != ";" && !batched {
			continue
		}
		template := p.rest[:end]
		p.rest = p.rest[end+1:]
		switch {
		case end == 0:
			return nil, p.invalidArgument(arg)
		case batched:
			return p.batchAction(template, inDir)
		}
		return func(f *file) bool {
			f.undecided = f.rehearsal
			return f.rehearsal || f.stopped || f.execute(template, inDir, asks)
		}, nil
	}
	return nil, fmt.Errorf("missing argument to `%s'", p.word)
}

// place is where a command runs, and what it calls the file.
func (f *file) place(inDir bool) (dir, name string) {
	if !inDir {
		return "", f.Path
	}
	if dir, name = meta.Split(f.Path); name == "/" {
		return dir, name
	}
	return dir, "./" + name
}

func (f *file) execute(template []string, inDir, asks bool) bool {
	dir, name := f.place(inDir)
	args := make([]string, len(template))
	for i, arg := range template {
		args[i] = strings.ReplaceAll(arg, "{}", name)
	}
	return (!asks || meta.Confirm(f.c, "< "+args[0]+" ... "+f.Path+" > ? ")) && f.launchOn(dir, args)
}

// launchOn runs a command on one file. Once a command has been seen to fetch its
// file, those to come are fetched ahead; one such as echo or rm fetches none.
func (f *file) launchOn(dir string, args []string) bool {
	cold := !f.IsDir() && f.c.FS.Cold(f.Path)
	if cold && f.commandsRead {
		_ = f.sizes.Await(f.Path) // The command meets the same failure, and reports it.
	}
	succeeded := f.launch(dir, args)
	if cold && !f.c.FS.Cold(f.Path) {
		_, err := f.c.FS.Lstat(f.Path)
		f.commandsRead = err == nil
	}
	return succeeded
}

func (p *parser) batchAction(template []string, inDir bool) (test, error) {
	before, last := template[:len(template)-1], template[len(template)-1]
	if slices.ContainsFunc(before, func(arg string) bool { return strings.Contains(arg, "{}") }) {
		return nil, errors.New("Only one instance of {} is supported with " + p.word + " ... +")
	} else if last != "{}" {
		return nil, fmt.Errorf("In ‘%s ... {} +’ the ‘{}’ must appear by itself, but you specified %s", p.word, filter.Quote(last))
	}
	pending := &batch{launcher: &p.launcher, before: before}
	p.batches = append(p.batches, pending)
	return effect(func(f *file) bool {
		pending.add(f.place(inDir))
		return true
	}), nil
}
