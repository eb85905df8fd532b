package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"lx/kb/merge"
	"lx/vfs"
)

// The conflicts between a job and a change to the source's tree.
var (
	ErrGone           = &merge.Conflict{Reason: "it was deleted at the source"}
	ErrParentGone     = &merge.Conflict{Reason: "its directory was deleted at the source"}
	ErrTaken          = &merge.Conflict{Reason: "the source now has another file of this name; give yours a new one with mv"}
	ErrChildren       = &merge.Conflict{Reason: "deleted here, but it still has children at the source"}
	ErrBothMoved      = &merge.Conflict{Reason: "moved or renamed on both sides"}
	ErrMovedAway      = &merge.Conflict{Reason: "deleted here, but moved or renamed at the source"}
	ErrDeletedChanged = &merge.Conflict{Reason: "deleted here, but changed at the source"}
)

// ErrBusy ends a job that has had to start over too often.
var ErrBusy = errors.New("others keep changing it; the draft is kept, so push again in a while")

// Unfinished marks the error of a job that may have written a part, and that the next push will resume.
func Unfinished(err error) error { return unfinished{err} }

// IsUnfinished reports whether an error comes from [Unfinished].
func IsUnfinished(err error) bool { return errors.As(err, new(unfinished)) }

type unfinished struct{ error }

func (u unfinished) Unwrap() error { return u.error }

// WithoutPath says what failed and why, since a script must not learn where on the host things are.
func WithoutPath(what string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s: %s", what, vfs.Reason(err))
}
