package emulator

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"lx/mdx"
)

// The methods in this file are for tests. They work behind the service's back:
// they are not counted, meet no fault or lag, and check nothing. Each panics if
// given an id or path that does not exist. What they do before the server's first
// call is dated an hour back.

// AddSpace makes a space in the default team and returns its id and its root's.
func (s *Server) AddSpace(name string) (spaceID, rootID string) {
	return s.AddTeamSpace(defaultTeam, name)
}

// AddTeamSpace is AddSpace in the named team. An empty team makes the personal space.
func (s *Server) AddTeamSpace(team, name string) (spaceID, rootID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := s.addSpace(s.newID(), team, name, s.colleagueTime())
	return added.id, added.root.id
}

// LeaveTeam takes a team out of the user's lists. Its spaces stay shared with the user.
func (s *Server) LeaveTeam(team string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.teams = slices.DeleteFunc(s.teams, func(name string) bool { return name == team })
}

// AddFolder makes a folder and returns its id. Like all names here, name can be anything.
func (s *Server) AddFolder(parentID, name string) string {
	return s.AddEntry(parentID, typeFolder, name, "")
}

// AddEntry makes an entry of any type, in which the parser finds text.
func (s *Server) AddEntry(parentID, entryType, name, text string) (id string) {
	s.change(parentID, func(parent *node, at moment) {
		n := s.add(parent, s.newID(), entryType, name, at)
		if id = n.id; text != "" {
			n.text = &text
		}
	})
	return id
}

// AddPage makes a page from Markdown or MDX and returns its id.
func (s *Server) AddPage(parentID, name, markdown string) string {
	return s.AddBlocks(parentID, name, mdx.Import([]byte(markdown)))
}

// AddBlocks makes a page from a copy of blocks. Those without an id are given one.
func (s *Server) AddBlocks(parentID, name string, blocks []*mdx.Block) (id string) {
	s.change(parentID, func(parent *node, at moment) {
		n := s.add(parent, s.newID(), typePage, name, at)
		id, n.page = n.id, storedPage(n.target, s.identified(blocks))
	})
	return id
}

// AddEmbed ends a page with a block that no client can make, such as a
// "child_page", "database" or "smartsheet", and returns the block's id.
func (s *Server) AddEmbed(pageID string, kind mdx.Type, name string) (blockID string) {
	s.EditBlocks(pageID, func(blocks []*mdx.Block) []*mdx.Block {
		embed := &mdx.Block{ID: s.newID(), Type: kind, Text: mdx.Plain(name)}
		blockID = embed.ID
		return append(blocks, withEmbedPayload(embed))
	})
	return blockID
}

// AddFile makes an attachment and returns its entry's id.
func (s *Server) AddFile(parentID, name string, content []byte) (id string) {
	s.change(parentID, func(parent *node, at moment) {
		id = s.addFile(parent, s.newID(), name, storedRevision(s.newID(), bytes.Clone(content), at.now), at).id
	})
	return id
}

// SetPage replaces a page's content, and so all its block ids.
func (s *Server) SetPage(id, markdown string) {
	s.EditBlocks(id, func([]*mdx.Block) []*mdx.Block { return mdx.Import([]byte(markdown)) })
}

// EditBlocks replaces a page's blocks by what edit, which must not call s, makes of them.
func (s *Server) EditBlocks(id string, edit func([]*mdx.Block) []*mdx.Block) {
	s.change(id, func(n *node, at moment) {
		n.edit(at)
		n.page = storedPage(n.target, s.identified(edit(must(n.page.tree()).Children)))
	})
}

// SetText sets what the parser has extracted from an entry, which does not count as an edit.
func (s *Server) SetText(id, text string) {
	s.change(id, func(n *node, _ moment) { n.text = &text })
}

// Rename renames an entry, or a space if given its root.
func (s *Server) Rename(id, name string) {
	s.change(id, func(n *node, at moment) {
		n.edit(at)
		n.name = name
	})
}

// Move puts an entry last under another. No time shows it.
func (s *Server) Move(id, parentID string) {
	s.change(id, func(n *node, at moment) { n.moveTo(s.known(parentID), nil, at) })
}

// Delete removes an entry and all below it. No time shows it.
func (s *Server) Delete(id string) { s.change(id, (*node).remove) }

// Revoke denies access to an entry and all below it. The entry stays in its
// parent's list; a space whose root is revoked is no longer listed.
func (s *Server) Revoke(id string) { s.change(id, func(n *node, _ moment) { n.denied = true }) }

// Blocks is a copy of a page as it is now.
func (s *Server) Blocks(id string) (blocks []*mdx.Block) {
	s.change(id, func(n *node, _ moment) { blocks = must(n.page.tree()).Children })
	return blocks
}

// Content is a page as MDX, or an attachment's bytes, as it is now.
func (s *Server) Content(id string) (content string) {
	s.change(id, func(n *node, _ moment) { content = n.content() })
	return content
}

// ID finds an entry by its names, such as "handbook/Guides/Setup" or
// "handbook/logo.png". A space's name alone gives its root.
func (s *Server) ID(names string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var found *node
	candidates := s.roots()
	for name := range strings.SplitSeq(names, "/") {
		i := slices.IndexFunc(candidates, func(n *node) bool { return n.fileName() == name })
		if i < 0 {
			panic("emulator: no entry " + names)
		}
		found, candidates = candidates[i], candidates[i].children
	}
	return found.id
}

// Snapshot describes every entry, without ids or times, for comparing two end
// states. It is sorted, and an entry that was made twice appears twice.
func (s *Server) Snapshot() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var lines []string
	var describe func(dir string, nodes []*node)
	describe = func(dir string, nodes []*node) {
		for _, n := range nodes {
			name := dir + n.fileName()
			lines = append(lines, fmt.Sprintf("%s (%s) %q", name, n.kind, n.content()))
			describe(name+"/", n.children)
		}
	}
	describe("", s.roots())
	slices.Sort(lines)
	return lines
}

func (s *Server) change(id string, do func(*node, moment)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do(s.known(id), moment{now: s.colleagueTime()})
}

func (s *Server) colleagueTime() time.Time {
	now := s.options.Load().Now()
	if !s.called.Load() {
		return now.Add(-headStart)
	}
	return now
}

func (l *library) known(id string) *node {
	if n := l.nodes[id]; n != nil && !n.deleted {
		return n
	}
	panic("emulator: no entry " + id)
}

func (l *library) roots() []*node {
	roots := make([]*node, len(l.spaces))
	for i, space := range l.spaces {
		roots[i] = space.root
	}
	return roots
}

// identified copies blocks, giving an id to each that has none.
func (l *library) identified(blocks []*mdx.Block) []*mdx.Block {
	blocks = mdx.Clone(blocks)
	for block := range mdx.All(blocks) {
		if block.ID == "" {
			block.ID = l.newID()
		}
	}
	return blocks
}

func (n *node) fileName() string {
	if n.extension == "" || path.Ext(n.name) == "."+n.extension {
		return n.name
	}
	return n.name + "." + n.extension
}

func (n *node) content() string {
	switch {
	case n.page != nil:
		return string(mdx.Render(must(n.page.tree()).Children))
	case len(n.revisions) > 0:
		return string(must(n.newest().read()))
	}
	return must(n.parsed())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("emulator: " + err.Error())
	}
	return value
}
