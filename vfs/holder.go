package vfs

// Holder is a FileInfo or DirEntry of a remote file that can hand over its
// cached bytes, which saves a search of thousands of files a lookup of each path.
type Holder interface {
	// HeldSize returns the length of the cached bytes without touching them, or
	// false if reading them would wait.
	HeldSize() (int, bool)
	// Held returns the bytes, which must not be changed, or false if the file
	// must be opened after all.
	Held() ([]byte, bool)
}

// SizeHeld reports whether a FileInfo or DirEntry is a Holder with a current
// copy. Such a file can still be [Cold], when opening it would check access.
func SizeHeld(file interface{ Name() string }) bool {
	holder, ok := file.(Holder)
	if ok {
		_, ok = holder.HeldSize()
	}
	return ok
}

// Loader is a DirEntry of a local file that can read it at less cost than opening its path.
type Loader interface {
	// Load returns the whole file in buffer, or false if it must be opened
	// after all, as when it does not leave room to spare.
	Load(buffer []byte) ([]byte, bool)
}

// Skimmer is a Holder, listed under a query with a [QueryLine], that knows where
// in its bytes such lines may be.
type Skimmer interface {
	// Skim fills into with the runs of lines that may meet the query, or
	// returns false if the whole file must be read. A file that has a NUL or
	// may have a byte-order mark comes in one run or none.
	Skim(into *Excerpts) bool
}

// Excerpt is a run of a file's whole lines.
type Excerpt struct {
	Text []byte
	// Offset and Lines count the bytes and the lines before it.
	Offset, Lines int
}

// Excerpts is the result of a Skim, and lasts until the next.
type Excerpts struct {
	Runs []Excerpt
	// Buffer is the Skimmer's, to hold the text in.
	Buffer []byte
}
