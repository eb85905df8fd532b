package git

import (
	"errors"
	"io"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/plural"
	"lx/internal/base/state"
	"lx/vfs"
)

type commit struct {
	messages           []string
	file               string
	amend, keep, quiet bool
}

func (v *commit) flags(set *option.Set) {
	set.Strings(&v.messages, "-m, --message=MESSAGE", "the message; several are paragraphs")
	set.String(&v.file, "-F, --file=FILE", "read the message from FILE, or - for standard input")
	set.Bool(&v.amend, "--amend", "replace the message that is not pushed yet")
	set.Bool(&v.keep, "--no-edit", "")
	set.Bool(&v.quiet, "-q, --quiet", "say nothing")
	set.Ignore("-a, --all", "every change but untracked files is always included")
	set.Ignore("-n, --no-verify", "")
}

func (v *commit) message(s *span) (string, error) {
	var text []byte
	var err error
	switch v.file {
	case "":
		text = []byte(strings.Join(v.messages, "\n\n"))
	case "-":
		text, err = io.ReadAll(io.LimitReader(s.Stdin, 1<<20))
	default:
		text, err = vfs.ReadFile(s.FS, v.file)
	}
	return strings.TrimSpace(string(text)), err
}

func (v *commit) run(s *span) error {
	message, err := v.message(s)
	if err != nil {
		return err
	} else if message == "" && v.amend && v.keep {
		return nil
	} else if message == "" {
		return command.Usagef("give a message with -m")
	} else if len(s.Args) > 0 {
		return errors.New("a commit only names the next push; to send some files alone, use 'git push PATH...'")
	}
	count, stored := 0, map[state.Store]bool{}
	err = s.each(nil, func(r *run) error {
		changes, err := r.pending()
		if count += len(changes); err != nil || len(changes) == 0 || stored[historyOf(r)] {
			return err
		}
		stored[historyOf(r)] = true
		if earlier := r.Message(); earlier != "" && !v.amend {
			return r.SetMessage(message + "\n\n" + earlier)
		}
		return r.SetMessage(message)
	})
	switch {
	case err != nil:
		return err
	case count == 0:
		s.Out.Println("nothing to commit; new files need 'git add'")
		return command.Exit(1)
	case !v.quiet:
		s.Out.Printf("[main %s] %s\n %s; 'git push' sends them\n", pendingID, subject(message), plural.Count(count, "change", "changes"))
	}
	return nil
}
