package git

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/home"
	"lx/internal/base/plural"
	"lx/internal/base/worddiff"
	"lx/internal/edit/push"
)

// Listed is one change as a person is shown it.
type Listed struct {
	// Mark stands for the change as it is now. Any further write gives it another.
	Mark          string
	Path, OldPath string
	// Kind is "new", "deleted", "moved" or "edited".
	Kind    string
	Authors string
	// Mode has the permissions in octal, if the change sets them.
	Mode string
	// Diff is what git diff --word-diff=porcelain prints.
	Diff string `json:"-"`
}

// ReviewCommand returns the command review, through which a web page shows one source's
// drafts, and pushes or discards those that a person has picked, exactly as they were shown.
//
//	review list
//	review push [--accept-loss] MARK...
//	review discard MARK...
func ReviewCommand(options Options) *command.Command {
	options.Host = true
	return &command.Command{Name: "review", New: func() command.Program { return program{new(review), verb{}, &options} }}
}

// ParseListed reads the output of review list.
func ParseListed(output string) (all []Listed, err error) {
	parts := strings.Split(output, "\x00")
	for i := 0; i+1 < len(parts) && err == nil; i += 2 {
		one := Listed{Diff: parts[i+1]}
		err = json.Unmarshal([]byte(parts[i]), &one)
		all = append(all, one)
	}
	return all, err
}

type review struct{ acceptLoss bool }

func (v *review) flags(set *option.Set) { set.Bool(&v.acceptLoss, "--accept-loss", "") }

func (v *review) run(s *span) error {
	r := s.runs[0]
	all, err := r.Tree.Changes()
	if err != nil {
		return err
	} else if s.Args[0] == "list" {
		return r.listForReview(all)
	}
	marks := s.Args[1:]
	picked := matching(all, nil, func(c push.Change) bool { return slices.Contains(marks, markOf(c)) })
	if stale := len(marks) - len(picked); stale > 0 {
		return fmt.Errorf("%s changed since it was shown, so nothing was done; look again", plural.Count(stale, "draft has", "drafts have"))
	} else if s.Args[0] == "push" {
		return r.pushReviewed(picked, v.acceptLoss)
	}
	picked = r.withoutHeld(picked, all, nil)
	if err := r.Keeper("review discard").Discard(picked); err != nil {
		return err
	}
	s.Out.Printf("Discarded %s. An agent's 'git reflog' lists them for 30 days.\n", plural.Count(len(picked), "change", "changes"))
	return nil
}

func markOf(c push.Change) string {
	return home.Key(c.ID, string(c.Content), c.Place.Parent, c.Place.Name, fmt.Sprint(c.Deleted), c.OctalMode())
}

func (r *run) listForReview(changes []push.Change) error {
	for _, c := range changes {
		listed := Listed{Mark: markOf(c), Path: r.shown(c.Path, c.Dir), Kind: "edited", Mode: c.OctalMode(), Authors: authorNames(c.Writers())}
		switch {
		case c.IsNew():
			listed.Kind = "new"
		case c.Deleted:
			listed.Kind = "deleted"
		case c.Placed():
			listed.Kind, listed.OldPath = "moved", r.shown(c.OldPath, c.Dir)
		}
		head, _ := json.Marshal(listed) // It holds only strings.
		r.Out.Printf("%s\x00", head)
		c.Added = true
		if err := (&format{patch: true, context: 1, color: "never", words: worddiff.Porcelain}).print(r.span, r.outgoing([]push.Change{c}, nil)); err != nil {
			return err
		}
		r.Out.Print("\x00")
	}
	return nil
}

func (r *run) pushReviewed(picked []push.Change, acceptLoss bool) error {
	if r.Refusal != nil {
		return r.Refusal
	}
	if err := r.Tree.Mark(picked, true); err != nil {
		return err
	}
	marks := map[string]bool{}
	for _, c := range picked {
		marks[markOf(c)] = true
	}
	seen := func(c push.Change) bool { return marks[markOf(c)] }
	outcomes, cut := r.Push(r.ctx, push.Request{Wanted: seen, Allowed: seen, AsListed: true, AcceptLoss: acceptLoss})
	done, failed, _ := r.report(outcomes, false)
	r.Out.Printf("Pushed %s.\n", plural.Count(done, "change", "changes"))
	if failed > 0 {
		r.Failf("%s not pushed, and kept here; an agent can resolve a conflict with 'git pull'", plural.Count(failed, "change is", "changes are"))
	}
	if cut != nil {
		return fmt.Errorf("%s; the push was cut short, and the next goes on from there", whyCutShort(cut))
	}
	return nil
}
