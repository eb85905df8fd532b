package command

import "io"

// Through returns an Input that reads from filter, which reads from in. Unlike
// [Call.NewInput] it leaves flushing to in, so it is safe wherever in is.
func (in *Input) Through(filter io.Reader) *Input {
	return &Input{Name: in.Name, call: in.call, reader: filter}
}
