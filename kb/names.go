package kb

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FileType is one of the files that show an entry. The values are stored in the cache.
type FileType uint8

// The types of file. An entry's first is its own; the others are its twins.
const (
	// ChildrenDir is the directory of an entry's children.
	ChildrenDir FileType = iota
	// TextFile is a page or a document.
	TextFile
	// BytesFile is an attachment.
	BytesFile
	// ExtractFile is the text extracted from an attachment.
	ExtractFile
)

// PageSuffix ends the name of a page that has no extension of its own.
const PageSuffix = ".mdx"

// FileID is the id of one file of an entry, as drafts and the cache know it.
func FileID(entryID string, fileType FileType) string {
	switch fileType {
	case ChildrenDir:
		return entryID + "/"
	case ExtractFile:
		return entryID + "#text"
	}
	return entryID
}

// EntryID is the id of the entry that a file with the given id shows.
func EntryID(fileID string) string {
	if id, ok := strings.CutSuffix(fileID, "/"); ok {
		return id
	}
	return strings.TrimSuffix(fileID, "#text")
}

type entryFile struct {
	fileType FileType
	suffix   string
}

// files returns what follows the stem in each name that an entry reserves.
// A directory is reserved even with no children, so that gaining some renames nothing.
func (e Entry) files() []entryFile {
	switch {
	case e.Kind == Folder:
		return []entryFile{{ChildrenDir, ""}}
	case e.Kind == Page && e.Type != PlainFile:
		return []entryFile{{TextFile, cmp.Or(e.dottedExtension(), PageSuffix)}, {ChildrenDir, ""}}
	}
	extension := e.dottedExtension()
	switch {
	case e.Type == PlainFile && e.Kind == Attachment:
		return []entryFile{{BytesFile, extension}}
	case e.Type == PlainFile:
		return []entryFile{{TextFile, extension}}
	case e.Kind == Attachment:
		return []entryFile{{BytesFile, extension}, {ExtractFile, extension + extractSuffix}, {ChildrenDir, extension + ".d"}}
	}
	return []entryFile{{TextFile, cmp.Or(extension, ".txt")}, {ChildrenDir, ""}}
}

const maxExtension = 16

// dottedExtension is the end of the file's name, spelled as the title spells it.
func (e Entry) dottedExtension() string {
	extension := "." + typeable(strings.TrimPrefix(e.Extension, "."))
	if dot := strings.LastIndexByte(e.Name, '.'); e.Extension == "" && e.Kind == Attachment && dot > 0 {
		extension = typeable(e.Name[dot:])
	} else if start := len(e.Name) - len(extension); e.Kind != Page && start >= 0 && strings.EqualFold(e.Name[start:], extension) {
		extension = e.Name[start:]
	}
	if extension == "." || len(extension) > maxExtension {
		return ""
	}
	return extension
}

// typeable replaces what cannot be in a path part, or could drive a terminal.
func typeable(title string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsControl(r) || r == utf8.RuneError {
			return '_'
		}
		return r
	}, title)
}

// maxStem leaves room in a name for a whole tag and the longest suffix.
const maxStem = 190

// stem is the part of an entry's names that comes from its title.
func (e Entry) stem() (stem string, whole bool) {
	stem = typeable(e.Name)
	if e.Kind == Attachment || e.Kind == Document {
		stem = strings.TrimSuffix(stem, e.dottedExtension())
	}
	switch {
	case strings.TrimSpace(e.Name) == "":
		return "untitled", true
	case stem == "" && e.Kind == Document:
		return "_", true
	case stem == "." || stem == "..":
		return strings.Repeat("_", len(stem)), true
	case len(stem) > maxStem:
		return strings.ToValidUTF8(stem[:maxStem], ""), false
	}
	return stem, true
}

// tag tells an entry from others of the same name: the start of its id, or of the id's hash.
func (e Entry) tag(length int) string {
	id := e.ID
	if _, err := hex.DecodeString(id); err != nil || len(id) != 32 {
		sum := sha256.Sum256([]byte(id))
		id = hex.EncodeToString(sum[:])
	}
	return "~" + id[:length]
}

type namedEntry struct {
	name     string
	fileType FileType
	entry    Entry
}

// nameAll gives each file of each entry a name of its own, and sorts them. The
// result does not depend on the order of entries.
func nameAll(entries []Entry) []namedEntry {
	entries = slices.Clone(entries)
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	// Paging can repeat an entry while the directory changes.
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.ID == b.ID })
	var named []namedEntry
	taken := make(map[string]bool, 2*len(entries))
	claim := func(entry Entry, stem string) bool {
		files := entry.files()
		if slices.ContainsFunc(files, func(f entryFile) bool { return taken[stem+f.suffix] }) {
			return false
		}
		for i, f := range files {
			taken[stem+f.suffix] = true
			if i == 0 || f.fileType != ChildrenDir || entry.HasChildren {
				named = append(named, namedEntry{stem + f.suffix, f.fileType, entry})
			}
		}
		return true
	}
	// Plain names go first, so that no tag takes one from its owner.
	entries = slices.DeleteFunc(entries, func(entry Entry) bool {
		stem, whole := entry.stem()
		return whole && claim(entry, stem)
	})
	for _, entry := range entries {
		stem, _ := entry.stem()
		if claim(entry, stem+entry.tag(6)) {
			continue
		}
		for stem += entry.tag(32); !claim(entry, stem); {
			stem += "~"
		}
	}
	slices.SortFunc(named, func(a, b namedEntry) int { return strings.Compare(a.name, b.name) })
	return named
}
