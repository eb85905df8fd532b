package vfs

// CachedFile is a FileInfo or DirEntry of a remote file that can hand over its
// cached bytes, which saves a search of thousands of files a lookup of each path.
type CachedFile interface {
	// CachedSize returns the length of the cached bytes without touching them, or
	// false if reading them would wait.
	CachedSize() (int, bool)
	// Cached returns the bytes, which must not be changed, or false if the file
	// must be opened after all.
	Cached() ([]byte, bool)
}

// IsCached reports whether a FileInfo or DirEntry is a CachedFile with a current
// copy. Such a file can still be [Cold], when opening it would check access.
func IsCached(file interface{ Name() string }) bool {
	cached, ok := file.(CachedFile)
	if ok {
		_, ok = cached.CachedSize()
	}
	return ok
}

// Loader is a DirEntry of a local file that can read it at less cost than opening its path.
type Loader interface {
	// Load returns the whole file in buffer, or false if it must be opened
	// after all, as when it does not leave room to spare.
	Load(buffer []byte) ([]byte, bool)
}

// ExcerptReader is a CachedFile, listed under a query with a [QueryLine], that knows where
// in its bytes such lines may be.
type ExcerptReader interface {
	// ReadExcerpts fills into with the runs of lines that may meet the query, or
	// returns false if the whole file must be read. A file that has a NUL or
	// may have a byte-order mark comes in one run or none.
	ReadExcerpts(into *Excerpts) bool
}

// Excerpt is a run of a file's whole lines.
type Excerpt struct {
	Text []byte
	// Offset and Lines count the bytes and the lines before it.
	Offset, Lines int
}

// Excerpts is the result of a ReadExcerpts, and lasts until the next.
type Excerpts struct {
	Runs []Excerpt
	// Buffer is the ExcerptReader's, to hold the text in.
	Buffer []byte
}
