// Package contract checks what [kb.Backend] promises, on whatever a back end holds. It only reads.
//
// Package kbtest runs it as a Go test, on a folder of its own, and 'lx source check' on a user's server.
package contract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"lx/kb"
)

// Survey is all the entries of some spaces.
type Survey struct {
	Backend kb.Backend
	Spaces  []kb.Space
	Entries []kb.Entry
	// above holds the ids from a space's root down to each entry's parent.
	above map[string][]string
}

// Walk lists the spaces to the bottom, and checks that they are trees.
func Walk(ctx context.Context, backend kb.Backend, spaces []kb.Space) (*Survey, error) {
	s := &Survey{Backend: backend, Spaces: spaces, above: map[string][]string{}}
	for _, space := range spaces {
		children := func(parent kb.Entry) ([]kb.Entry, error) { return backend.Children(ctx, parent) }
		if lister, ok := backend.(kb.Lister); ok {
			tree, err := lister.Tree(ctx, space.ID)
			children = func(parent kb.Entry) ([]kb.Entry, error) { return tree[parent.ID], err }
		}
		if err := s.walk(space.Root(), children); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Survey) walk(parent kb.Entry, list func(kb.Entry) ([]kb.Entry, error)) error {
	children, err := list(parent)
	if err != nil {
		return err
	}
	for _, child := range children {
		if _, seen := s.above[child.ID]; seen || child.ID == "" {
			return fmt.Errorf("%q has the empty or repeated id %q", child.Name, child.ID)
		} else if child.ParentID != parent.ID || child.SpaceID != parent.SpaceID {
			return fmt.Errorf("%+v does not name its parent %+v", child, parent)
		}
		s.above[child.ID] = append(slices.Clone(s.above[parent.ID]), parent.ID)
		s.Entries = append(s.Entries, child)
		if !child.HasChildren {
			continue
		}
		if err := s.walk(child, list); err != nil {
			return err
		}
	}
	return nil
}

// Sample is one of a survey's pages, and a word that only it holds. With no Word, what needs one is not checked.
type Sample struct {
	Page kb.Entry
	Word string
}

// Check is one promise. Run returns how it is broken.
type Check struct {
	Name string
	Run  func(context.Context) error
}

// Checks returns those of the interfaces that the back end implements.
func (s *Survey) Checks(sample Sample) []Check {
	c := checker{s, sample}
	checks := []Check{{"identity", c.identity}, {"spaces", c.spaces}, {"text", c.text}, {"canceled", c.canceled}}
	if _, ok := s.Backend.(kb.Locator); ok {
		checks = append(checks, Check{"locator", c.locator})
	}
	if _, ok := s.Backend.(kb.Linker); ok {
		checks = append(checks, Check{"linker", c.linker})
	}
	if _, ok := s.Backend.(kb.Feed); ok {
		checks = append(checks, Check{"feed", c.feed})
	}
	if _, ok := s.Backend.(kb.Searcher); ok && sample.Word != "" {
		checks = append(checks, Check{"searcher", c.searcher})
	}
	return checks
}

// Missing checks the answer for an entry that is not there.
func Missing(ctx context.Context, backend kb.Backend, gone kb.Entry) error {
	_, err := backend.Text(ctx, gone)
	return wantNotExist("a page that is not there", err)
}

func wantNotExist(what string, err error) error {
	if err == nil {
		return fmt.Errorf("%s is found", what)
	} else if !errors.Is(err, fs.ErrNotExist) || errors.Is(err, kb.ErrUnavailable) || strings.Contains(err.Error(), "\n") {
		return fmt.Errorf("%s must count as gone, in one line, but gives: %w", what, err)
	}
	return nil
}

type checker struct {
	*Survey
	Sample
}

func (c checker) identity(ctx context.Context) error {
	first, err := c.Backend.Identity(ctx)
	if err != nil {
		return err
	}
	second, err := c.Backend.Identity(ctx)
	if err == nil && (first == "" || first != second) {
		return fmt.Errorf("the user is first %q, and then %q", first, second)
	}
	return err
}

func (c checker) spaces(ctx context.Context) error {
	for _, space := range c.Spaces {
		for _, ref := range []string{space.ID, space.Name} {
			if found, err := c.Backend.Space(ctx, ref); err != nil {
				return err
			} else if found.ID != space.ID || found.RootID != space.RootID {
				return fmt.Errorf("%q finds %+v, and not %+v", ref, found, space)
			}
		}
	}
	return nil
}

func (c checker) text(ctx context.Context) error {
	text, err := c.Backend.Text(ctx, c.Page)
	if count := bytes.Count(text, []byte(c.Word)); err == nil && c.Word != "" && count != 1 {
		return fmt.Errorf("the word %q is in the page once, and was read %d times", c.Word, count)
	}
	return err
}

func (c checker) canceled(ctx context.Context) error {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := c.Backend.Text(ended, c.Page); !errors.Is(err, context.Canceled) {
		return errors.Join(errors.New("a read that was canceled must say so"), err)
	}
	_, err := c.Backend.Text(ctx, c.Page)
	return err
}

func (c checker) locator(ctx context.Context) error {
	locator := c.Backend.(kb.Locator)
	if found, err := locator.Entry(ctx, c.Page.ID); err != nil {
		return err
	} else if found != c.Page {
		return fmt.Errorf("%+v is listed as %+v", found, c.Page)
	}
	ancestors, err := locator.Ancestors(ctx, c.Page.ID)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(ancestors, c.above[c.Page.ID], func(e kb.Entry, id string) bool { return e.ID == id }) {
		return fmt.Errorf("the ancestors are %+v, and not %v", ancestors, c.above[c.Page.ID])
	}
	_, err = locator.Entry(ctx, c.Page.ID+"0")
	return wantNotExist("an id that no entry has", err)
}

func (c checker) linker(ctx context.Context) error {
	linker := c.Backend.(kb.Linker)
	url, err := linker.URL(ctx, c.Page)
	if err != nil {
		return err
	}
	if id, ok := linker.EntryID(url); !ok || id != c.Page.ID {
		return fmt.Errorf("the address %q gives the id %q", url, id)
	} else if id, ok := linker.EntryID("not an address"); ok {
		return fmt.Errorf("the id %q is found in prose", id)
	}
	return nil
}

func (c checker) feed(ctx context.Context) error {
	feed, later := c.Backend.(kb.Feed), time.Now().Add(time.Hour)
	first, err := feed.Changes(ctx, c.Page.SpaceID, later)
	if err != nil {
		return err
	}
	second, err := feed.Changes(ctx, c.Page.SpaceID, later)
	if err == nil && (first.Stamp != second.Stamp || len(second.Edited) > 0 || second.Overflow) {
		return fmt.Errorf("for a time that is still to come, it reports %+v and then %+v", first, second)
	}
	return err
}

func (c checker) searcher(ctx context.Context) error {
	hits, err := c.Backend.(kb.Searcher).Search(ctx, kb.Search{Words: c.Word, SpaceID: c.Page.SpaceID})
	if err == nil && (len(hits) != 1 || hits[0].EntryID != c.Page.ID) {
		return fmt.Errorf("a search for %q must find only %q, but finds %+v", c.Word, c.Page.ID, hits)
	}
	return err
}
