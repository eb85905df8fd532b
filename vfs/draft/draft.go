// Package draft keeps the edits made to a source until they are pushed or discarded.
//
// A [Set] is shared by every process that opens its directory. A change is
// written before Update returns, so it survives kill -9, and Flush makes it
// survive a power cut.
//
// # Stored format, version 1
//
// The file "log" starts with the line "lx-drafts 1 NONCE". Each further line is
// one transaction: eight hex digits of CRC-32, a space, and the JSON
// {"put":[Draft...],"drop":[id...]}. A last line with no newline is a write that
// was cut short, and is ignored. Any other bad line is an error, since drafts
// cannot be fetched again. When most lines are outdated the log is replaced by
// a short one with a new nonce.
//
// "blobs/HASH" holds the bytes whose SHA-256 is HASH. A blob is written before
// the line that names it, and removed only after the line that frees it is durable.
// Writers hold the file lock "lock"; readers take none.
package draft

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"strings"
	"time"
)

// Blob names stored bytes by their SHA-256. The empty Blob names nothing.
type Blob string

// BlobOf is the name that data has or would have.
func BlobOf(data []byte) Blob {
	sum := sha256.Sum256(data)
	return Blob(hex.EncodeToString(sum[:]))
}

// Place is a name in a directory, which is given by its id.
type Place struct {
	Parent string `json:"parent"`
	Name   string `json:"name"`
}

// Draft is how one file or directory differs from the source. It is tied to an
// id, so it follows an entry that is renamed at the source.
type Draft struct {
	// ID is the source's id for the file, or one from NewID.
	ID string `json:"id"`
	// Scope is the part of the source that holds it, such as a space.
	Scope string `json:"scope,omitempty"`
	Dir   bool   `json:"dir,omitempty"`

	// Origin, OriginPath and Stamp are where the source had the file, and when it
	// had last changed, as the draft began. A new file has none of them.
	Origin     Place     `json:"origin,omitzero"`
	OriginPath string    `json:"originPath,omitempty"`
	Stamp      time.Time `json:"stamp,omitzero"`
	// Base is the source's bytes that the edit or deletion started from. It is
	// missing where keeping them would have taken a download.
	Base Blob `json:"base,omitempty"`

	// Place is set for a new or moved file.
	Place Place `json:"place,omitzero"`
	// ParentPath is where the source had the directory of Place, in case it loses it.
	ParentPath string `json:"parentPath,omitempty"`
	Deleted    bool   `json:"deleted,omitempty"`
	// Content is set for a new or edited file.
	Content Blob  `json:"content,omitempty"`
	Size    int64 `json:"size,omitempty"`
	// Mode and Modified, where set, stand in for the source's.
	Mode     *fs.FileMode `json:"mode,omitempty"`
	Modified time.Time    `json:"modified,omitzero"`
	// Added marks a new file as one to push.
	Added bool `json:"added,omitempty"`
	// Authors is everyone who has had a hand in the change.
	Authors Authors `json:"authors,omitempty"`
}

const newPrefix = "new:"

// NewID makes the id of a file that the source does not have.
func NewID() string { return newPrefix + rand.Text() }

// IsNewID reports whether id came from NewID.
func IsNewID(id string) bool { return strings.HasPrefix(id, newPrefix) }

// IsNew reports whether the source does not have the file.
func (d Draft) IsNew() bool { return IsNewID(d.ID) }

// Placed reports whether the file is new or moved.
func (d Draft) Placed() bool { return d.Place != Place{} }

// Changes reports whether there is anything to push: more than a mode or a time.
func (d Draft) Changes() bool { return d.Placed() || d.Deleted || d.Content != "" }
