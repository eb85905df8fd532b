package target

import (
	"fmt"
	"strings"

	"lx/kb/publish"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func isBlankPage(page []*mdx.Block) bool {
	for b := range mdx.All(page) {
		if b.Type != mdx.Paragraph || !publish.IsBlank([]byte(b.Text.String())) || len(unknownInlines(b)) > 0 {
			return false
		}
	}
	return true
}

// checkDeleted stops a job that would delete irreplaceable things.
func (w *remoteJob) checkDeleted(lost []string) error {
	if w.AcceptLoss || len(lost) == 0 {
		return nil
	}
	return publish.LossError(deletionOf(lost))
}

func deletionOf(lost []string) string {
	const named = 10
	list := strings.Join(lost[:min(len(lost), named)], ", ")
	if len(lost) > named {
		list += fmt.Sprintf(" and %d more", len(lost)-named)
	}
	return "delete what lx cannot make again: " + list
}

// checkPageLoss stops a job that would turn the page live into wanted at a loss.
func (w *remoteJob) checkPageLoss(live, wanted []*mdx.Block) error {
	if w.AcceptLoss {
		return nil
	}
	lost := irreplaceable(live, wanted)
	switch {
	case !publish.IsBlank(w.Data) && !isBlankPage(wanted), isBlankPage(live), mdx.Equal(live, wanted):
		return w.checkDeleted(lost)
	case len(lost) > 0:
		return publish.LossError("empty the page, and " + deletionOf(lost))
	}
	return publish.LossError("empty the page")
}

func unknownInlines(b *mdx.Block) (found []mdx.Span) {
	for _, s := range b.Text {
		if s.Kind != mdx.Run && s.Kind != mdx.MentionStaff && s.Kind != mdx.MentionEntry && s.Kind != mdx.MentionDate {
			found = append(found, mdx.Span{Kind: s.Kind, Content: s.Content})
		}
	}
	return found
}

// isIrreplaceable leaves out quotes, which the service's import makes.
func isIrreplaceable(b *mdx.Block) bool { return !blockapi.Creatable(b.Type) && b.Type != mdx.Quote }

// irreplaceable names what live has, wanted lacks, and no client can make.
func irreplaceable(live, wanted []*mdx.Block) (lost []string) {
	keptBlocks, keptInlines := map[string]bool{}, map[mdx.Span]int{}
	for b := range mdx.All(wanted) {
		if isIrreplaceable(b) {
			keptBlocks[b.ID] = true
		}
		for _, s := range unknownInlines(b) {
			keptInlines[s]++
		}
	}
	for b := range mdx.All(live) {
		if isIrreplaceable(b) && !keptBlocks[b.ID] {
			lost = append(lost, describe(fmt.Sprintf("a block of type %q", b.Type), b.Text.String()))
		}
		for _, s := range unknownInlines(b) {
			keptInlines[s]--
			if keptInlines[s] < 0 {
				lost = append(lost, describe(fmt.Sprintf("an inline %q", s.Kind), s.Content))
			}
		}
	}
	return lost
}

func describe(what, text string) string {
	if text == "" {
		return what
	}
	return fmt.Sprintf("%s (%.40q)", what, text)
}

// CheckBlockLoss stops an edit by block id that would delete what no client can make again.
func CheckBlockLoss(live, wanted []*mdx.Block) error {
	if lost := irreplaceable(live, wanted); len(lost) > 0 {
		return fmt.Errorf("this would %s; if that is meant, add --accept-loss", deletionOf(lost))
	}
	return nil
}
