package publish

import (
	"bytes"
	"fmt"
	"unicode"
)

// A push stops at two kinds of loss unless it is told to accept them. Emptying a file is seldom
// meant: a redirection does it when its command fails. And no revert can bring back what only
// the service's own editor can make.

// LossError is the error of a job that is stopped since it would do loss, such as "empty the page".
func LossError(loss string) error {
	return fmt.Errorf("this would %s; if that is meant, push it with --accept-loss, or else 'git restore' it", loss)
}

// IsBlank is true of text that shows nothing.
func IsBlank(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) })
}

// CheckEmptied stops a job that would empty a file which the source has as live.
func (j *Job) CheckEmptied(live []byte) error {
	if j.AcceptLoss || !IsBlank(j.Data) || IsBlank(live) {
		return nil
	}
	return LossError("empty the file")
}
