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
