package command

import "io"

// Through returns an Input that reads from filter, which reads from in. Unlike
// [Call.NewInput] it leaves flushing to in, so it is safe wherever in is.
func (in *Input) Through(filter io.Reader) *Input {
	return &Input{Name: in.Name, call: in.call, reader: filter}
}

// InputOf returns an Input that reads data with no copy.
func (c *Call) InputOf(name string, data []byte) Input {
	return Input{Name: name, call: c, unread: data, ended: true}
}
