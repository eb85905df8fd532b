package layout

import (
	"math"
	"strings"

	"lx/commands/internal/filter"
)

// GNU fmt breaks a longer paragraph in parts, and its result depends on where.
const (
	maxHeldWords = 998
	maxHeldBytes = 5000
)

// GNU fmt's weights. The breaks with the least total cost are chosen.
const (
	perLine         = 70 * 70
	perShortColumn  = 10 * 10
	perRaggedColumn = perShortColumn / 2
	// A widow is the first word of a sentence at the end of a line, and an orphan the last at the start of one.
	widow             = 200 * 200
	orphan            = 150 * 150
	afterAbbreviation = 600 * 600
	afterSentence     = -50 * 50
	afterPunctuation  = -40 * 40
	beforeBracket     = -40 * 40
	perEarlierLine    = 3 * 3
)

type word struct {
	text                                    string
	space                                   int
	opens, punctuated, period, endsSentence bool
	// The best layout of the words from this one on: its cost, its first line's length, and where the second starts.
	cost, lineLength, nextLine int
}

func newWord(text string) word {
	last, unclosed := text[len(text)-1], text
	if filter.IsLetter(last) && filter.IsLetter(text[0]) {
		return word{text: text}
	}
	for len(unclosed) > 1 && strings.IndexByte(`)]'"`, unclosed[len(unclosed)-1]) >= 0 {
		unclosed = unclosed[:len(unclosed)-1]
	}
	return word{
		text:       text,
		opens:      strings.IndexByte("(['`\"", text[0]) >= 0,
		punctuated: filter.IsPrint(last) && !filter.IsLetter(last) && !filter.IsDigit(last),
		period:     strings.IndexByte(".?!", unclosed[len(unclosed)-1]) >= 0,
	}
}

type paragraph struct {
	words                              []word
	heldBytes                          int
	width, goal                        int
	prefixAt, firstIndent, otherIndent int
	// lastLength is that of the last line printed from this paragraph, or 0.
	lastLength int
}

func (p *paragraph) indent(start int) int {
	if start == 0 {
		return p.firstIndent
	}
	return p.otherIndent
}

func square(n int) int { return n * n }

// chooseBreaks works back from the last word.
func (p *paragraph) chooseBreaks() {
	for start := len(p.words) - 1; start >= 0; start-- {
		first := &p.words[start]
		first.cost = math.MaxInt
		for next, length := start+1, p.indent(start)+len(first.text); ; next++ {
			cost := p.costBefore(next, length)
			if start == 0 && p.lastLength > 0 {
				cost += perRaggedColumn * square(length-p.lastLength)
			}
			if cost < first.cost {
				first.cost, first.lineLength, first.nextLine = cost, length, next
			}
			if next == len(p.words) {
				break
			}
			if length += p.words[next-1].space + len(p.words[next].text); length >= p.width {
				break
			}
		}
		first.cost += p.breakCost(start)
	}
}

// costBefore is the cost of a line of some length that ends before word next, and of all that follows.
func (p *paragraph) costBefore(next, length int) int {
	if next == len(p.words) {
		return 0
	}
	following := &p.words[next]
	cost := following.cost + perShortColumn*square(p.goal-length)
	if following.nextLine < len(p.words) {
		cost += perRaggedColumn * square(length-following.lineLength)
	}
	return cost
}

// breakCost is the cost of starting a line at a word.
func (p *paragraph) breakCost(at int) int {
	cost, before := perLine, &p.words[max(at-1, 0)]
	switch {
	case at == 0:
	case before.period && before.endsSentence:
		cost += afterSentence
	case before.period:
		cost += afterAbbreviation
	case before.punctuated:
		cost += afterPunctuation
	case at > 1 && p.words[at-2].endsSentence:
		cost += widow / (len(before.text) + 2)
	}
	if this := &p.words[at]; this.opens {
		cost += beforeBracket
	} else if this.endsSentence {
		cost += orphan / (len(this.text) + 2)
	}
	return cost
}

// bestSplit is the start of the cheapest line, with a slight liking for later ones.
func (p *paragraph) bestSplit() int {
	split, least := len(p.words), math.MaxInt/2
	for at := p.words[0].nextLine; at < len(p.words); at = p.words[at].nextLine {
		cost := p.words[at].cost
		if next := p.words[at].nextLine; next < len(p.words) {
			cost -= p.words[next].cost
		}
		if cost < least {
			split, least = at, cost
		}
		least += perEarlierLine
	}
	return split
}
