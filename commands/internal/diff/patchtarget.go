package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/inplace"
	"lx/internal/base/linediff"
	"lx/internal/base/plural"
)

// stripped applies -p to a name from the patch. It is empty if the name is of no use.
func (p *patch) stripped(name string) string {
	if name == "/dev/null" || name == "" {
		return ""
	}
	if p.strip < 0 {
		return path.Base(name)
	}
	for range p.strip {
		_, rest, found := strings.Cut(name, "/")
		if !found {
			return ""
		}
		name = strings.TrimLeft(rest, "/")
	}
	return name
}

func (p *patch) exists(name string) bool {
	_, err := p.call.FS.Stat(name)
	return err == nil || p.rehearsed[name] != nil
}

// safeName is stripped, except that a name may not lead out of the directory.
func (p *patch) safeName(name string) string {
	if name = p.stripped(name); path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") {
		p.say("Ignoring potentially dangerous file name %s\n", command.QuoteIfNeeded(name))
		return ""
	}
	return name
}

// chooseNames finds the file to read and the one to write. They are empty if there is none.
func (p *patch) chooseNames(f *filePatch) (from, to string) {
	if p.target != "" {
		return p.target, p.target
	}
	old, added := p.safeName(f.old.name), p.safeName(f.new.name)
	if f.moved != "" && added != "" && p.exists(old) {
		return old, added
	}
	names := slices.DeleteFunc([]string{old, added}, func(name string) bool { return name == "" })
	if len(names) == 0 && f.index != "" {
		names = []string{p.safeName(f.index)}
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), len(a)-len(b))
	})
	if i := slices.IndexFunc(names, p.exists); i >= 0 {
		return names[i], names[i]
	}
	if len(names) > 0 && (f.mayCreate() || f.new.absent) {
		return names[0], names[0]
	}
	return "", ""
}

func (f *filePatch) mayCreate() bool {
	return f.old.absent || len(f.hunks) > 0 && f.hunks[0].old.End == 0
}

func (p *patch) reportNoFile(f *filePatch) {
	hint := "you used the wrong -p or --strip option"
	if p.strip < 0 {
		hint = "you should have used the -p or --strip option"
	}
	p.tell("can't find file to patch at input line %d\nPerhaps %s?\n", f.firstLine, hint)
	if len(f.leading) > 0 {
		const rule = "--------------------------\n"
		p.say("The text leading up to this was:\n%s|%s%[1]s", rule, strings.Join(f.leading, "|"))
	}
	if p.force || p.batch {
		p.say("No file to patch.  Skipping patch.\n")
	} else {
		p.say("File to patch: \nSkip this patch? [y] \n")
		p.tell("Skipping patch.\n")
	}
	if p.call.Status = statusDiffer; len(f.hunks) > 0 {
		p.say("%d out of %s ignored\n", len(f.hunks), plural.Count(len(f.hunks), "hunk", "hunks"))
	}
}

// suitsFile checks a patch that creates or deletes against what is there, and may turn it round.
func (p *patch) suitsFile(f *filePatch, name string, old []byte) bool {
	var problem string
	switch name := command.QuoteIfNeeded(name); {
	case f.old.absent && len(old) > 0:
		problem = "create the file " + name + ",\nwhich already exists!"
	case f.new.absent && old == nil:
		problem = "delete the file " + name + ",\nwhich does not exist!"
	default:
		return true
	}
	if p.reversed {
		problem = "The next patch, when reversed, would " + problem
	} else {
		problem = "The next patch would " + problem
	}
	if p.force && !p.forward {
		p.tell("%s  Applying it anyway.\n", problem)
	} else if p.mayReverse(problem) {
		f.reverse()
	} else {
		return false
	}
	return true
}

// read returns nil for a file that does not exist.
func (p *patch) read(name string) ([]byte, error) {
	if text := p.rehearsed[name]; text != nil {
		return text, nil
	}
	text, err := p.call.ReadAll(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, cannot("open file", name, err)
	}
	return append([]byte{}, text...), nil
}

func (p *patch) applyTo(f *filePatch) error {
	if p.reversed {
		f.reverse()
	}
	if f.strippedCR {
		p.tell("(Stripping trailing CRs from patch; use --binary to disable.)\n")
	}
	from, to := p.chooseNames(f)
	if from == "" {
		p.reportNoFile(f)
		return nil
	}
	if !p.dryRun {
		p.call.TakeTurn(from)
	}
	old, err := p.read(from)
	if err != nil {
		return err
	}
	if f.binary || !p.suitsFile(f, from, old) {
		if p.call.Status = statusDiffer; f.binary {
			p.say("File %s: git binary diffs are not supported.\n", command.QuoteIfNeeded(to))
		} else if len(f.hunks) > 0 {
			p.say("%d out of %s ignored\n", len(f.hunks), plural.Count(len(f.hunks), "hunk", "hunks"))
		}
		return nil
	}
	to = cmp.Or(p.outputName, to)
	if p.announce(f, from, to); f.malformed != nil {
		return nil
	}
	p.call.Reserve(2 * len(old))
	defer p.call.Release(2 * len(old))
	a := application{patch: p, input: linediff.Split(old), output: make([]byte, 0, len(old))}
	if a.applyAll(f); !a.skipping {
		if err := a.save(f, from, to, old); err != nil {
			return err
		}
	}
	return a.saveRejects(f, to)
}

func (p *patch) announce(f *filePatch, from, to string) {
	verb, origin := "patching", ""
	if p.dryRun {
		verb = "checking"
	}
	if from != to {
		origin = fmt.Sprintf(" (%s from %s)", cmp.Or(f.moved, "read"), command.QuoteIfNeeded(from))
	} else if source := p.stripped(f.old.name); f.moved == "renamed" && source != to {
		origin = fmt.Sprintf(" (already renamed from %s)", command.QuoteIfNeeded(source))
	}
	p.tell("%s file %s%s\n", verb, command.QuoteIfNeeded(to), origin)
}

func (a *application) save(f *filePatch, from, to string, old []byte) error {
	remove := a.outputName == "" && len(a.output) == 0 && (f.new.absent || a.removeEmpty)
	if f.new.absent && len(a.output) > 0 && a.outputName == "" {
		a.call.Status = statusDiffer
		a.tell("Not deleting file %s as content differs from patch\n", command.QuoteIfNeeded(to))
	}
	switch {
	case a.dryRun:
		a.rehearsed[to] = a.output
		return nil
	case to == "-":
		a.call.Out.Bytes(a.output)
		return nil
	case a.outputName != "":
		return a.addTo(to, a.output)
	}
	if backup := a.backupName(from); (a.backup || a.inexact && a.backupInexact) && !a.has(backup) {
		if err := a.addTo(backup, old); err != nil {
			return err
		}
	}
	if remove {
		return a.remove(from)
	}
	return a.replace(f, from, to, old)
}

func (a *application) replace(f *filePatch, from, to string, old []byte) error {
	renames := f.moved == "renamed" && from != to
	if renames {
		// A rename, rather than a copy and a removal, keeps the page's identity.
		if err := cmp.Or(a.call.FS.MkdirAll(path.Dir(to), 0o777), a.call.FS.Rename(from, to)); err != nil {
			return cannot("rename file", from, err)
		}
		a.prune(from)
	}
	if !a.exists(to) || from != to && !renames {
		if err := a.write(to, old, a.output); err != nil {
			return err
		}
	} else if !bytes.Equal(old, a.output) {
		if err := inplace.ForceEdit(a.call.FS, to, old, a.output); err != nil {
			return cannot("write file", to, err)
		}
	}
	if mode := f.new.mode; mode != 0 && mode != cmp.Or(f.old.mode, 0o644) {
		if err := a.call.FS.Chmod(to, mode); err != nil {
			return cannot("set permissions on file", to, err)
		}
	}
	return nil
}

func (p *patch) backupName(name string) string {
	if p.backupPrefix == "" && p.backupSuffix == "" {
		return name + ".orig"
	}
	return p.backupPrefix + name + p.backupSuffix
}

func (p *patch) has(name string) bool {
	_, ok := p.written[name]
	return ok
}

// addTo replaces a file the first time, and adds to it after that.
func (p *patch) addTo(name string, text []byte) error {
	p.call.Reserve(len(text))
	before := p.written[name]
	p.written[name] = append(before, text...)
	return p.write(name, before, p.written[name])
}

func (p *patch) write(name string, old, text []byte) error {
	var err error
	if !p.exists(path.Dir(name)) {
		err = p.call.FS.MkdirAll(path.Dir(name), 0o777)
	}
	if err = cmp.Or(err, inplace.Write(p.call.FS, name, old, text)); err != nil {
		return cannot("write file", name, err)
	}
	return nil
}

func (p *patch) remove(name string) error {
	if err := p.call.FS.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cannot("remove file", name, err)
	}
	p.prune(name)
	return nil
}

// prune removes the directories that a file has left empty.
func (p *patch) prune(name string) {
	for dir := path.Dir(name); dir != "." && !path.IsAbs(dir) && p.call.FS.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
}

func (a *application) saveRejects(f *filePatch, name string) error {
	if len(a.rejects) == 0 {
		return nil
	}
	outcome := "FAILED"
	if a.call.Status = statusDiffer; a.skipping {
		outcome = "ignored"
	}
	a.say("%d out of %s %s", len(a.rejects), plural.Count(len(f.hunks), "hunk", "hunks"), outcome)
	if name = cmp.Or(a.rejectName, name+".rej"); a.dryRun || a.rejectName == "-" {
		a.say("\n")
		return nil
	}
	a.say(" -- saving rejects to file %s\n", command.QuoteIfNeeded(name))
	header, appendHunk := "*** %s\n--- %s\n", hunk.appendContext
	if cmp.Or(a.rejectStyle, f.style) == styleUnified {
		header, appendHunk = "--- %s\n+++ %s\n", hunk.appendUnified
	}
	title := func(side patchedFile) string { return cmp.Or(a.stripped(side.name), "/dev/null") + side.stamp }
	text := fmt.Appendf(nil, header, title(f.old), title(f.new))
	for _, h := range a.rejects {
		text = appendHunk(h, text)
	}
	return a.addTo(name, text)
}
