package profile

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/kb"
)

// page is a page or folder as the server knows it.
type page struct {
	space string
	// id is set only where it survives a move. ref is whatever else the profile needs to find the page.
	id, ref string
	// A profile has either paths, or names and parents.
	path, name, parent string
	url                string
	edited             time.Time
	owner, editor      string
	dir, binary        bool
}

func pageKeys(more ...string) []string {
	return append([]string{"id", "ref", "path", "name", "parent", "url", "edited", "owner", "editor", "dir", "binary"}, more...)
}

// update takes over what an expression has said of a page.
func (p *page) update(from *expression, fields object) (err error) {
	for key, into := range map[string]*string{"id": &p.id, "ref": &p.ref, "path": &p.path, "name": &p.name, "parent": &p.parent, "url": &p.url, "owner": &p.owner, "editor": &p.editor} {
		switch v := fields[key].(type) {
		case nil:
		case object, []value, bool:
			return from.errorf("it gives %.60s for %s, where a string or number is wanted", encode(v), key)
		default:
			*into = plain(v)
		}
	}
	p.dir, p.binary = p.dir || isTrue(fields["dir"]), p.binary || isTrue(fields["binary"])
	if edited := plain(fields["edited"]); edited != "" {
		var ok bool
		if p.edited, ok = parseTime(edited); !ok {
			return from.errorf("it gives %.60q for edited, which is neither RFC 3339 nor seconds since 1970", edited)
		}
	}
	return nil
}

func parseTime(text string) (time.Time, bool) {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		return time.UnixMilli(int64(seconds * 1000)), seconds >= 0 && seconds < 9e9 // More would be milliseconds.
	}
	at, err := time.Parse(time.RFC3339, text)
	return at, err == nil
}

// listedPage reads a result that must say where a page is.
func (s *Server) listedPage(from *expression, space string, fields object) (p page, err error) {
	p.space = space
	switch err = p.update(from, fields); {
	case err != nil:
	case s.profile.byParent && p.id == "":
		err = from.errorf("it gives no id, in %.100s", encode(fields))
	case !s.profile.byParent && p.path == "":
		err = from.errorf("it gives no path, in %.100s", encode(fields))
	}
	return p, err
}

func (p page) variables() variables {
	return variables{"space": p.space, "id": orNull(p.id), "ref": orNull(p.ref), "path": orNull(p.path), "dir": p.dir}
}

// stableID is the entry id for an id of the server's. With none it is that of the root, in a tree of parents.
func stableID(space, id string) string { return url.QueryEscape(id) + "@" + url.QueryEscape(space) }

func (s *Server) rootID(space string) string {
	if s.profile.byParent {
		return stableID(space, "")
	}
	return kb.PathRoot(space)
}

// levels splits a path. One that no file system could have, such as a//b, is a single name.
func levels(path string) []string {
	names := strings.Split(path, "/")
	if slices.ContainsFunc(names, func(name string) bool { return name == "" || name == "." || name == ".." }) {
		return []string{path}
	}
	return names
}

// entry is how a page is shown.
func (s *Server) entry(p page) kb.Entry {
	e := kb.Entry{Kind: kb.Page, Type: kb.PlainFile, Extension: s.profile.extension, SpaceID: p.space, EditedAt: p.edited, Owner: p.owner, Editor: p.editor}
	e.Target = strings.Join([]string{p.id, p.ref, p.url, p.path}, "\x00")
	switch {
	case p.dir:
		e.Kind, e.Type, e.Extension, e.HasChildren = kb.Folder, "folder", "", true
	case p.binary:
		e.Kind, e.Extension = kb.Attachment, ""
	case s.profile.byParent:
		e.Type, e.Extension = "page", cmp.Or(e.Extension, kb.PageSuffix[1:])
	}
	if s.profile.byParent {
		e.ID, e.ParentID, e.Name = stableID(p.space, p.id), stableID(p.space, p.parent), p.name
		return e
	}
	names := levels(p.path)
	e.ParentID, e.Name = kb.PathRoot(p.space), names[len(names)-1]
	for _, dir := range names[:len(names)-1] {
		e.ParentID = kb.PathID(e.ParentID, dir)
	}
	switch {
	case p.id != "" && !p.dir:
		e.ID = stableID(p.space, p.id)
	case e.Extension != "":
		e.ID = kb.PathID(e.ParentID, e.Name+"."+e.Extension)
	default:
		e.ID = kb.PathID(e.ParentID, e.Name)
	}
	return e
}

// pageOf is the reverse of entry.
func pageOf(e kb.Entry) page {
	p := page{space: e.SpaceID, name: e.Name, edited: e.EditedAt, dir: e.Kind == kb.Folder, binary: e.Kind == kb.Attachment}
	if parts := strings.SplitN(e.Target, "\x00", 4); len(parts) == 4 {
		p.id, p.ref, p.url, p.path = parts[0], parts[1], parts[2], parts[3]
	}
	if !kb.IsPathID(e.ParentID) {
		p.parent = serverID(e.ParentID)
	}
	return p
}

// serverID is the reverse of stableID.
func serverID(entryID string) string {
	escaped, _, _ := strings.Cut(entryID, "@")
	id, _ := url.QueryUnescape(escaped) // It was escaped here.
	return id
}
