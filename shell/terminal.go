package shell

import (
	"io"

	"lx/internal/base/screen"
)

// guard keeps what a script prints from driving a terminal. Any other stream
// gets the exact bytes. Call done when the script has ended.
func guard(stream io.Writer, isTerminal bool) (guarded io.Writer, done func()) {
	if !isTerminal || stream == nil {
		return stream, func() {}
	}
	filter := screen.NewFilter(stream)
	return filter, func() { filter.Close() }
}
