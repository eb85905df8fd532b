package command

// Recycle gives back the buffer of a flushed Output, for a command that writes many files.
func (o *Output) Recycle() { o.recycle() }
