package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/internal/base/linediff"
	"lx/vfs"
)

type patch struct {
	call *command.Call
	// messages is standard output, unless the patched text goes there.
	messages io.Writer

	strip, maxFuzz                  int
	target, source, directory       string
	outputName, rejectName          string
	reversed, forward, force, batch bool
	silent, dryRun, looseSpace      bool
	removeEmpty, binary             bool
	backup, backupInexact           bool
	backupPrefix, backupSuffix      string
	rejectStyle                     style

	// written is the text so far of files that several patches add to, and the backups that are made.
	written map[string][]byte
	// rehearsed is what a dry run would have written.
	rehearsed map[string][]byte
}

func (p *patch) Flags(set *option.Set) {
	p.strip, p.maxFuzz, p.backupInexact = -1, 2, true
	set.Count(&p.strip, "-p, --strip=NUM", "drop NUM leading parts of each name; by default, all but the last", "strip count")
	set.Count(&p.maxFuzz, "-F, --fuzz=LINES", "let LINES of context differ at each end of a hunk (2)", "fuzz factor")
	set.Bool(&p.looseSpace, "-l, --ignore-whitespace", "let any run of blanks match any other")
	set.Bool(&p.reversed, "-R, --reverse", "undo the patch")
	set.Bool(&p.forward, "-N, --forward", "skip a patch that seems to be applied already")
	set.Bool(&p.batch, "-t, --batch", "undo a patch that seems to be applied already")
	set.Bool(&p.force, "-f, --force", "never take a patch to be applied already")
	set.String(&p.source, "-i, --input=FILE", "read the patch from FILE")
	set.String(&p.outputName, "-o, --output=FILE", "write the result to FILE; - is standard output")
	set.String(&p.rejectName, "-r, --reject-file=FILE", "write failed hunks to FILE; - drops them")
	set.Value("--reject-format=FORMAT", "write failed hunks as context or unified", func(value string) error {
		word, err := option.Match("--reject-format", value, "context", "unified")
		if p.rejectStyle = styleUnified; word == "context" {
			p.rejectStyle = styleContext
		}
		return err
	})
	set.String(&p.directory, "-d, --directory=DIR", "work in DIR")
	set.Bool(&p.removeEmpty, "-E, --remove-empty-files", "remove files that end up empty")
	set.Bool(&p.backup, "-b, --backup", "keep each original as FILE.orig")
	set.Bool(&p.backupInexact, "--backup-if-mismatch", "keep it when the patch does not match exactly (the default)")
	option.Choice(set, &p.backupInexact, false, "--no-backup-if-mismatch, --posix", "keep it only with -b")
	set.String(&p.backupPrefix, "-B, --prefix=PREFIX", "name backups with PREFIX")
	set.String(&p.backupSuffix, "-z, --suffix=SUFFIX", "name backups with SUFFIX")
	set.Bool(&p.silent, "-s, --quiet, --silent", "report only trouble")
	set.Bool(&p.dryRun, "--dry-run", "change nothing; only say what would happen")
	set.Bool(&p.binary, "--binary", "keep the carriage returns of a patch")
	set.Ignore("-u, -c, -n, --unified, --context, --normal", "the format is always detected")
	set.Refuse("--verbose", "the usual output names every hunk that did not apply exactly")
	set.Refuse("-m, --merge", "failed hunks are saved in FILE.rej")
	set.Refuse("-e, --ed", "use a unified diff")
}

func (p *patch) Run(_ context.Context, c *command.Call) error {
	if err := filter.Operands(c.Args, 0, 2); err != nil {
		return err
	}
	p.call, p.messages, p.written, p.rehearsed = c, c.Out, map[string][]byte{}, map[string][]byte{}
	if p.outputName == "-" {
		p.messages = c.Stderr
	}
	operands := append(c.Args, "", "")
	p.target, p.source = operands[0], cmp.Or(operands[1], p.source, "-")
	if err := p.applyAll(); err != nil {
		c.Failf("**** %v", err)
	}
	return nil
}

// cannot is GNU patch's wording of a failed system call.
func cannot(what, name string, err error) error {
	return fmt.Errorf("Can't %s %s : %s", what, command.QuoteIfNeeded(name), vfs.Reason(err))
}

func (p *patch) applyAll() error {
	if p.directory != "" {
		if _, err := p.call.FS.Stat(p.directory + "/"); err != nil {
			return cannot("change to directory", p.directory, err)
		}
		p.call.FS = p.call.FS.WithDir(p.directory)
	}
	data, err := p.call.ReadAll(p.source)
	if err != nil {
		return cannot("open patch file", p.source, err)
	}
	text := string(data)
	p.call.Reserve(len(text) + linediff.BytesPerLine*strings.Count(text, "\n"))
	reader := patchReader{lines: slices.Collect(strings.Lines(text)), keepCR: p.binary, named: p.target != ""}
	if last := len(reader.lines) - 1; last >= 0 && !strings.HasSuffix(text, "\n") && reader.lines[last][0] != '\\' {
		// Context that is cut short merely fails to match, but half of a change must not be applied.
		if reader.lines[last][0] == ' ' {
			reader.lines[last] += "\n"
		} else {
			reader.lines, reader.cut = reader.lines[:last], true
		}
	}
	found := text == ""
	for f := reader.next(); f != nil && err == nil; f = reader.next() {
		found, err = true, cmp.Or(p.applyTo(f), f.malformed)
	}
	if reader.cut && (err == nil || errors.Is(err, errCut)) {
		p.say(endsMidLine)
	}
	if !found {
		return errors.New("Only garbage was found in the patch input.")
	}
	return err
}

const endsMidLine = "patch unexpectedly ends in middle of line\n"

func (p *patch) say(format string, args ...any) { fmt.Fprintf(p.messages, format, args...) }

// tell is say for what -s silences.
func (p *patch) tell(format string, args ...any) {
	if !p.silent {
		p.say(format, args...)
	}
}

// mayReverse reports a patch that seems to be the wrong way round, and whether to turn it. If not, it is skipped.
func (p *patch) mayReverse(problem string) bool {
	answer, question := "Assuming -R", "Assume -R"
	if p.reversed {
		answer, question = "Ignoring -R", "Ignore -R"
	}
	switch {
	case p.forward:
		p.say("%s  Skipping patch.\n", problem)
	case p.batch:
		p.say("%s  %s.\n", problem, answer)
		return true
	default:
		p.say("%s  %s? [n] \nApply anyway? [n] \n", problem, question)
		p.tell("Skipping patch.\n")
	}
	return false
}
