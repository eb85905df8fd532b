package push

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"lx/mdx"
)

// A push stops at two kinds of loss unless it is told to accept them. Emptying a file is seldom
// meant: a redirection does it when its command fails. And no revert can bring back what only
// the service's own editor can make.

func lossError(loss string) error {
	return fmt.Errorf("this would %s; if that is meant, push it with --accept-loss, or else 'git restore' it", loss)
}

// isBlank is true of text that shows nothing.
func isBlank(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) })
}

func isBlankPage(page []*mdx.Block) bool {
	for b := range mdx.All(page) {
		if b.Type != mdx.Paragraph || !isBlank([]byte(b.Text.String())) || len(unknownInlines(b)) > 0 {
			return false
		}
	}
	return true
}

// checkEmptied stops a job that would empty a file which the source has as live.
func (j *Job) checkEmptied(live []byte) error {
	if j.AcceptLoss || !isBlank(j.Data) || isBlank(live) {
		return nil
	}
	return lossError("empty the file")
}

// checkDeleted stops a job that would delete irreplaceable things.
func (j *Job) checkDeleted(lost []string) error {
	if j.AcceptLoss || len(lost) == 0 {
		return nil
	}
	return lossError(deletionOf(lost))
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
func (j *Job) checkPageLoss(live, wanted []*mdx.Block) error {
	if j.AcceptLoss {
		return nil
	}
	lost := irreplaceable(live, wanted)
	switch {
	case !isBlank(j.Data) && !isBlankPage(wanted), isBlankPage(live), mdx.Equal(live, wanted):
		return j.checkDeleted(lost)
	case len(lost) > 0:
		return lossError("empty the page, and " + deletionOf(lost))
	}
	return lossError("empty the page")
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
func isIrreplaceable(b *mdx.Block) bool { return !b.Type.Creatable() && b.Type != mdx.Quote }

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
