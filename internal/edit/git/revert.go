package git

import (
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/plural"
	"lx/internal/base/state"
)

type revert struct{ dry bool }

func (v *revert) flags(set *option.Set) {
	set.Bool(&v.dry, "-d, --dry-run", "only say what would change")
	set.Ignore("-n, --no-commit, --no-edit", "a revert is always only a set of changes, until 'git push'")
}

func (v *revert) run(s *span) error {
	h, rest, err := s.history(s.Args, len(s.Args))
	if err != nil {
		return err
	} else if len(rest) > 0 || len(h.named) == 0 {
		return command.Usagef("name a push, as HEAD or by its id in 'git log'")
	}
	slices.Sort(h.named)
	for _, at := range slices.Compact(h.named) {
		if at < h.firstPushed || at == len(h.records) {
			return s.fatal("that is not a push; 'git log' lists those, and 'git restore' discards what is not pushed")
		}
		if err := v.undo(s, h.records[at]); err != nil {
			return err
		}
	}
	return nil
}

func (v *revert) undo(s *span, pushed entry) error {
	done, failed := 0, 0
	described := map[state.Store]bool{}
	undoPart := func(p part) error {
		r := p.run
		items, err := p.pushed()
		if err != nil || len(items) == 0 {
			return err
		}
		outcomes, err := r.Revert(items, v.dry)
		drafted, left, _ := r.report(outcomes, false)
		if done, failed = done+drafted, failed+left; err != nil || drafted == 0 || v.dry || described[historyOf(r)] {
			return err
		}
		described[historyOf(r)] = true
		return r.SetMessage(strings.TrimSpace(fmt.Sprintf("Revert %s \"%s\"\n\n%s", pushed.ID[:shortID], subject(pushed.Message), r.Message())))
	}
	for _, p := range pushed.parts {
		if err := p.run.settle(undoPart(p)); err != nil {
			return err
		}
	}
	if done > 0 && !v.dry {
		s.Out.Printf("Drafted %s; 'git push' sends them.\n", plural.Count(done, "change", "changes"))
	}
	if failed > 0 {
		s.Failf("%s could not be reverted; 'git show %s' has the earlier text", plural.Count(failed, "change", "changes"), pushed.ID[:shortID])
	}
	return nil
}
