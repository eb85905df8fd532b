package vfs

import "io/fs"

// Identity is what a source knows of a file beyond its name.
type Identity struct {
	// ID stays the same when the file is renamed or moved.
	ID string
	// Scope is the part of the source that holds the file, such as a space.
	Scope string
	// ReadOnly refuses writes to a file, and changes to a directory's list.
	ReadOnly bool
	// Entry is shared by twins: the files that show one entry, as T.mdx and T/ do.
	// Each is named by one stem and its own Suffix. Twins has the others' suffixes.
	Entry  string
	Suffix string
	Twins  []string
}

// Identified is a FileInfo or DirEntry with an Identity. Any other file is known by its path.
type Identified interface {
	// ID is Identity().ID, cheaply.
	ID() string
	Identity() Identity
}

// Locator is a file system of Identified files.
type Locator interface {
	// Locate returns the path that the file with an id has now.
	Locate(id string) (string, error)
}

// LastReader is a file system that keeps what it last served.
type LastReader interface {
	// LastRead returns a file as it was when last read, however long ago, with no remote call.
	LastRead(name string) ([]byte, bool)
}

// IsReadOnly reports whether a file's source refuses writes to it, whatever its mode.
func IsReadOnly(info fs.FileInfo) bool { return identityOf(info, "").ReadOnly }

// IsDerived reports whether the source makes a file from its twin, as it does an attachment's text.
func IsDerived(info fs.FileInfo) bool {
	identity := identityOf(info, "")
	return identity.ReadOnly && !info.IsDir() && len(identity.Twins) > 0 && identity.Entry != identity.ID
}

func identityOf(info fs.FileInfo, name string) Identity {
	if identified, ok := info.(Identified); ok {
		return identified.Identity()
	}
	return Identity{ID: name}
}
