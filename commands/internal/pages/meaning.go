package pages

import (
	"context"
	"slices"

	"lx/commands/command"
	"lx/internal/base/plural"
	"lx/internal/search/rank"
	"lx/vfs"
)

// asking is a question on its way to the models of a search's mounts, while the words are scored.
type asking struct {
	cancel context.CancelFunc
	done   chan struct{}

	answers  []rank.Answer
	failures []string
}

func askModels(view *vfs.View, q *rank.Question, roots []string) *asking {
	var models []rank.Meaning
	for point, mount := range vfs.Layers[rank.Meaningful](view) {
		overlaps := func(root string) bool {
			return root != "-" && (vfs.Within(view.Abs(root), point) || vfs.Within(point, view.Abs(root)))
		}
		if model := mount.Meaning(); model != nil && slices.ContainsFunc(roots, overlaps) {
			models = append(models, model)
		}
	}
	ctx, cancel := context.WithCancel(view.Context())
	a := &asking{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(a.done)
		for _, model := range models {
			if answer, err := model.Ask(ctx, q.Phrasings()); err != nil {
				a.failures = append(a.failures, vfs.Reason(err))
			} else if answer != nil {
				a.answers = append(a.answers, answer)
			}
		}
	}()
	return a
}

// addTo waits for the models, and returns how the pages are ranked, for the note. That is empty for words alone.
func (a *asking) addTo(search *rank.Search, c *command.Call) (how string) {
	<-a.done
	if len(a.answers) == 0 {
		for _, failure := range slices.Compact(a.failures) {
			c.Note("ranked by words alone: %s", failure)
		}
		return ""
	}
	how = ", by words and meaning"
	if without := search.AddMeaning(a.answers); without > 0 {
		how += " (" + plural.Count(without, "page has", "pages have") + " no vector yet)"
	}
	return how
}

func (a *asking) close() {
	a.cancel()
	<-a.done
	for _, answer := range a.answers {
		answer.Close()
	}
}
