package vfs

// Holder is a FileInfo or DirEntry of a remote file that can hand over its
// cached bytes, which saves a search of thousands of files a lookup of each path.
type Holder interface {
	// Held returns the file's bytes, which must not be changed, or false if
	// reading them would wait.
	Held() ([]byte, bool)
}
