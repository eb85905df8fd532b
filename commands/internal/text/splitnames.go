package text

import (
	"cmp"
	"fmt"
	"strconv"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

// pieceNames counts through the names of split's pieces.
type pieceNames struct {
	prefix, ending string
	digits         string
	// from is the first suffix as typed, or empty.
	from           string
	length, number int
	// widens lets the suffix grow so that names still sort: xyz is followed by xzaaa.
	widens bool
}

func (p *pieceNames) declare(set *option.Set, digits, short, long, kind string) {
	option.Choice(set, &p.digits, digits, short, "use "+kind+" suffixes")
	set.Value(long, "the same, starting at FROM", func(value string) error {
		p.digits, p.from = digits, value
		number, err := strconv.ParseUint(cmp.Or(value, "0"), len(digits), 31)
		if p.number = int(number); err != nil {
			return command.Usagef("%s: invalid start value for %s suffix", filter.Quote(value), kind)
		}
		return nil
	})
}

// start settles the length of the suffixes. pieces is 0 unless their number is known.
func (p *pieceNames) start(pieces int) error {
	p.digits = cmp.Or(p.digits, "abcdefghijklmnopqrstuvwxyz")
	highest := p.number + max(pieces-1, 0)
	needed := len(strconv.FormatInt(int64(highest), len(p.digits)))
	if p.length == 0 {
		p.length, p.widens = 2, pieces == 0 && p.from == ""
		if pieces > 0 {
			p.length = max(p.length, needed)
		}
	}
	if p.length < needed {
		return fmt.Errorf("the suffix length needs to be at least %d", needed)
	}
	return nil
}

func (p *pieceNames) next() (name string, ok bool) {
	suffix, rest := make([]byte, p.length), p.number
	for i := len(suffix) - 1; i >= 0; i-- {
		suffix[i], rest = p.digits[rest%len(p.digits)], rest/len(p.digits)
	}
	if highest := p.digits[len(p.digits)-1:]; p.widens && suffix[0] == highest[0] {
		p.prefix, p.length, p.number = p.prefix+highest, p.length+1, 0
		return p.next()
	}
	p.number++
	return p.prefix + string(suffix) + p.ending, rest == 0
}
