package git

import (
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/plural"
	"lx/internal/edit/push"
)

type revert struct{ dry bool }

func (v *revert) flags(set *option.Set) {
	set.Bool(&v.dry, "-d, --dry-run", "only say what would change")
	set.Ignore("-n, --no-commit, --no-edit", "a revert is always only a set of changes, until 'git push'")
}

func (v *revert) run(r *run) error {
	h, rest, err := r.history(r.Args, len(r.Args))
	if err != nil {
		return err
	} else if len(rest) > 0 || len(h.named) == 0 {
		return command.Usagef("name a push, as HEAD or by its id in 'git log'")
	}
	slices.Sort(h.named)
	for _, at := range slices.Compact(h.named) {
		if at < h.firstPushed || at == len(h.records) {
			return r.fatal("that is not a push; 'git log' lists those, and 'git restore' discards what is not pushed")
		}
		if err := v.undo(r, h.records[at]); err != nil {
			return err
		}
	}
	return nil
}

func (v *revert) undo(r *run, record push.Record) error {
	items, err := record.Items()
	if err != nil {
		return err
	}
	outcomes, err := r.Revert(items, v.dry)
	done, failed, _ := r.report(outcomes, false)
	if err == nil && done > 0 && !v.dry {
		r.Out.Printf("Drafted %s; 'git push' sends them.\n", plural.Count(done, "change", "changes"))
		err = r.SetMessage(strings.TrimSpace(fmt.Sprintf("Revert %s \"%s\"\n\n%s", record.ID[:shortID], subject(record.Message), r.Message())))
	}
	if err == nil && failed > 0 {
		r.Failf("%s could not be reverted; 'git show %s' has the earlier text", plural.Count(failed, "change", "changes"), record.ID[:shortID])
	}
	return err
}
