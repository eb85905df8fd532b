package target

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"lx/internal/base/screen"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// differences lists what in the job's text will read back differently from a page.
func (w *remoteJob) differences() []mdx.Difference {
	all := append(mdx.Differences(w.Original, w.Data), w.fitted...)
	slices.SortStableFunc(all, func(a, b mdx.Difference) int { return cmp.Compare(a.Line, b.Line) })
	return all
}

// fit is blockapi.Fit, and notes what that changes.
func (w *remoteJob) fit(live, blocks []*mdx.Block) ([]*mdx.Block, error) {
	fitted, err := blockapi.Fit(live, blocks)
	w.noteFitted(blocks, fitted)
	return fitted, err
}

func (w *remoteJob) noteFitted(written, fitted []*mdx.Block) {
	for i, b := range fitted {
		if b == written[i] {
			continue
		}
		if !sameWithoutChildren(b, written[i]) {
			alone := *b
			alone.Children = nil
			start, _, _ := bytes.Cut(mdx.Render([]*mdx.Block{&alone}), []byte("\n"))
			found := mdx.Difference{Line: b.Line, Message: fmt.Sprintf("is stored with values in the service's form: %.100s", screen.Inert(string(start)))}
			if !slices.Contains(w.fitted, found) {
				w.fitted = append(w.fitted, found)
			}
		}
		w.noteFitted(written[i].Children, b.Children)
	}
}
