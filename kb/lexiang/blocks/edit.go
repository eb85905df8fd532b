package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/mdx"
)

// Append adds blocks after the children that a block has.
func (p *Page) Append(parentID string, added []*mdx.Block) error {
	at, err := p.find(parentID)
	if err == nil {
		at.block().Children = append(at.block().Children, added...)
	}
	return err
}

// InsertAfter adds blocks as the next siblings of one. Unless parentID is empty, that must be its parent.
func (p *Page) InsertAfter(parentID, id string, added []*mdx.Block) error {
	at, err := p.findInside(id)
	if err != nil {
		return err
	}
	if parent, err := p.find(parentID); err != nil {
		return err
	} else if parentID != "" && parent.block() != at.parent() {
		return fmt.Errorf("block %q is not a child of %q", id, parentID)
	}
	at.parent().Children = slices.Insert(at.parent().Children, at.index()+1, added...)
	return nil
}

// Delete removes a block with all that it holds.
func (p *Page) Delete(id string) error {
	_, err := p.detach(id)
	return err
}

func (p *Page) detach(id string) (*mdx.Block, error) {
	at, err := p.findInside(id)
	if err != nil {
		return nil, err
	}
	if at.block().Type == mdx.TableCell {
		return nil, errors.New("a cell cannot leave its table; use table-set or table-del-row")
	}
	at.parent().Children = slices.Delete(at.parent().Children, at.index(), at.index()+1)
	return at.block(), nil
}

// Move puts blocks, in this order, after one, or first under the parent if afterID is empty.
func (p *Page) Move(ids []string, parentID, afterID string) error {
	places := map[string]bool{}
	for _, id := range []string{parentID, afterID} {
		at, err := p.find(id)
		if err != nil {
			return err
		}
		for _, holder := range at {
			places[holder.ID] = true
		}
	}
	var moved []*mdx.Block
	for _, id := range ids {
		if places[id] {
			return fmt.Errorf("block %q cannot move into itself, or after itself", id)
		}
		b, err := p.detach(id)
		if err != nil {
			return err
		}
		moved = append(moved, b)
	}
	if afterID != "" {
		return p.InsertAfter(parentID, afterID, moved)
	}
	at, err := p.find(parentID)
	if err == nil {
		at.block().Children = slices.Insert(at.block().Children, 0, moved...)
	}
	return err
}

// SetText gives a block plain text, and keeps its type and its children.
func (p *Page) SetText(id, text string) error {
	at, err := p.findInside(id)
	if err != nil {
		return err
	}
	switch b := at.block(); {
	case b.Type == mdx.TableCell:
		setCell(b, text)
	case b.Type.HasElements() || b.Type == mdx.Task || b.Type == mdx.Mermaid || b.Type == mdx.PlantUML:
		b.Text = mdx.Plain(text)
	default:
		return fmt.Errorf("a block of type %q has no text of its own to set; name a block inside it, or use --content", b.Type)
	}
	return nil
}

// Replace puts content in the place of a block and its descendants, or of the whole page.
func (p *Page) Replace(id string, content []*mdx.Block) error {
	at, err := p.find(id)
	if err != nil {
		return err
	}
	if b := at.block(); len(at) == 1 || b.Type == mdx.TableCell || b.Type == mdx.Column {
		return splice(b, 0, len(b.Children), content)
	}
	return splice(at.parent(), at.index(), at.index()+1, content)
}

// splice replaces a range of children as a push would, so what content leaves as it was keeps its id and its hidden fields.
func splice(parent *mdx.Block, start, end int, content []*mdx.Block) error {
	live := parent.Children[start:end]
	merged, conflicts := mdx.Merge(live, content, live)
	if conflicts != nil {
		return fmt.Errorf("the content cannot take the place of these blocks: %s", conflicts[0].Reason)
	}
	parent.Children = slices.Replace(parent.Children, start, end, merged...)
	return nil
}

// ReplaceSection replaces what follows a heading, up to the next one of its
// level or above. The heading stays, and is not doubled if content starts with it.
func (p *Page) ReplaceSection(withinID, heading string, content []*mdx.Block) error {
	at, err := p.findHeading(withinID, heading)
	if err != nil {
		return err
	}
	siblings, start, depth := at.parent().Children, at.index()+1, level(at.block())
	end := start
	for end < len(siblings) && (level(siblings[end]) == 0 || level(siblings[end]) > depth) {
		end++
	}
	if len(content) > 0 && level(content[0]) == depth && content[0].Text.String() == at.block().Text.String() {
		content = content[1:]
	}
	return splice(at.parent(), start, end, content)
}

// findHeading takes a heading's whole text, with or without its #s, or its id.
func (p *Page) findHeading(withinID, heading string) (place, error) {
	from, err := p.find(withinID)
	if err != nil {
		return nil, err
	}
	var found []place
	var ids []string
	from.walk(func(at place) bool {
		b, text := at.block(), strings.TrimSpace(at.block().Text.String())
		if level(b) > 0 && slices.Contains([]string{text, strings.Repeat("#", level(b)) + " " + text, b.ID}, strings.TrimSpace(heading)) {
			found, ids = append(found, at), append(ids, b.ID)
		}
		return true
	})
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no heading is %q; 'lx block find -m type -q heading -e %s' lists them", heading, p.EntryID)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%d headings are %q; give --heading one of their ids: %q", len(found), heading, ids)
}
