package command

import (
	"io"
	"io/fs"

	"lx/vfs"
)

// Section returns the rest of a regular file that is not in memory, for a command
// that needs only its size or its end. It is nil for any other input.
func (in *Input) Section() *io.SectionReader {
	file, ok := in.reader.(interface {
		io.ReaderAt
		io.Seeker
		Stat() (fs.FileInfo, error)
	})
	if _, resident := in.reader.(vfs.Resident); !ok || resident || in.ended || len(in.unread) > 0 {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	size, sizeErr := vfs.Size(info)
	at, seekErr := file.Seek(0, io.SeekCurrent)
	if sizeErr != nil || seekErr != nil || size <= at {
		return nil
	}
	return io.NewSectionReader(file, at, size-at)
}

// Skip moves past the first n bytes of the Section without reading them.
func (in *Input) Skip(n int64) {
	if _, err := in.reader.(io.Seeker).Seek(n, io.SeekCurrent); err != nil {
		in.ended, in.err = true, err
	}
}
