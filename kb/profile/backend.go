package profile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lx/kb"
	"lx/kb/publish"
)

var _ interface {
	publish.Backend
	kb.Lister
	kb.Batcher
	kb.Addresser
	kb.Clock
	kb.Dater
} = (*Server)(nil)

// Backend is the server with those optional abilities that its profile has steps for.
func (s *Server) Backend() publish.Backend {
	switch changes, searches := s.profile.Has("changes"), s.profile.Has("search"); {
	case changes && searches:
		return struct {
			*Server
			feed
			searcher
		}{s, feed{s}, searcher{s}}
	case changes:
		return struct {
			*Server
			feed
		}{s, feed{s}}
	case searches:
		return struct {
			*Server
			searcher
		}{s, searcher{s}}
	}
	return s
}

// Anyone is the Identity of a user whom the server does not name.
const Anyone = "anyone"

// Identity implements kb.Backend. A server on HTTP is not asked if there is no token.
func (s *Server) Identity(ctx context.Context) (string, error) {
	if !s.profile.Has("whoami") || !s.profile.usesTools && s.config.Token == nil {
		return Anyone, nil
	}
	user, err := s.runOnce(ctx, "whoami", nil)
	if plain(user) == "" {
		return Anyone, err
	}
	return "user " + plain(user), err
}

// Spaces implements kb.Backend.
func (s *Server) Spaces(ctx context.Context) ([]kb.Space, error) { return s.spaces(ctx, "") }

// Space implements kb.Backend.
func (s *Server) Space(ctx context.Context, ref string) (kb.Space, error) {
	spaces, err := s.spaces(ctx, ref)
	if err != nil {
		return kb.Space{}, err
	}
	if i := slices.IndexFunc(spaces, func(space kb.Space) bool { return space.ID == ref || space.Name == ref }); i >= 0 {
		return spaces[i], nil
	}
	return kb.Space{}, &failure{verdict: gone, text: fmt.Sprintf("%s has no space %q", s.Name(), ref)}
}

func (s *Server) spaces(ctx context.Context, wanted string) (spaces []kb.Space, err error) {
	if !s.profile.Has("spaces") {
		return []kb.Space{{ID: onlySpace, Name: onlySpace, RootID: s.rootID(onlySpace)}}, nil
	}
	out := s.profile.steps["spaces"].last().out
	_, err = s.runPaged(ctx, "spaces", variables{"space": orNull(wanted)}, func(result value) (bool, error) {
		fields, err := out.fieldsOf(result, "id", "name")
		id := plain(fields["id"])
		if err == nil && id == "" {
			err = out.errorf("it gives no id, in %.100s", encode(result))
		}
		if err != nil || slices.ContainsFunc(spaces, func(space kb.Space) bool { return space.ID == id }) {
			return false, err
		}
		spaces = append(spaces, kb.Space{ID: id, Name: cmp.Or(plain(fields["name"]), id), RootID: s.rootID(id)})
		return true, nil
	})
	return spaces, err
}

// URL implements kb.Addresser.
func (s *Server) URL(_ context.Context, e kb.Entry) (string, error) {
	address := pageOf(e).url
	if address == "" {
		return "", errors.ErrUnsupported
	}
	if web, ok := s.link.(*webLink); ok {
		if whole, err := web.base.Parse(address); err == nil {
			return whole.String(), nil
		}
	}
	return address, nil
}

// Lead implements kb.Clock.
func (s *Server) Lead() time.Duration {
	if web, ok := s.link.(*webLink); ok {
		return time.Duration(web.lead.Load())
	}
	return 0
}

// HasEditTimes implements kb.Dater. To say no by mistake only has pages read more often.
func (s *Server) HasEditTimes() bool { return s.profile.uses("list", "edited") }

// feed is the changes step.
type feed struct{ server *Server }

// maxChanges is more edits than are worth following one by one.
const maxChanges = 2000

// Changes implements kb.Feed. Whatever is not a plain edit makes kb list the space again.
func (f feed) Changes(ctx context.Context, space string, since time.Time) (changes kb.Changes, err error) {
	s := f.server
	out := s.profile.steps["changes"].last().out
	vars := variables{"space": space, "since": since.Add(s.Lead()).UTC().Format(time.RFC3339)}
	_, err = s.runPaged(ctx, "changes", vars, func(result value) (bool, error) {
		if result == "relist" || len(changes.Edited) == maxChanges {
			changes.Overflow = true
			return false, errEnough
		}
		fields, err := out.fieldsOf(result, pageKeys()...)
		if err != nil {
			return false, err
		}
		p, err := s.listedPage(out, space, fields)
		if err == nil && p.edited.IsZero() {
			err = out.errorf("it gives no edited, in %.100s", encode(result))
		}
		changes.Edited = append(changes.Edited, s.entry(p))
		return true, err
	})
	return changes, err
}

// searcher is the search step.
type searcher struct{ server *Server }

const defaultHits = 20

// Search implements kb.Searcher.
func (f searcher) Search(ctx context.Context, search kb.Search) (hits []kb.Hit, err error) {
	s, limit := f.server, cmp.Or(search.Limit, defaultHits)
	if search.Semantic {
		return nil, errors.ErrUnsupported
	}
	spaces := []kb.Space{{ID: search.SpaceID}}
	if search.SpaceID == "" {
		if spaces, err = s.Spaces(ctx); err != nil {
			return nil, err
		}
	}
	for _, space := range spaces {
		found, err := f.inSpace(ctx, space.ID, search.Words, limit)
		if err != nil {
			return nil, err
		}
		hits = append(hits, found...)
	}
	return hits[:min(len(hits), limit)], nil
}

func (f searcher) inSpace(ctx context.Context, space, words string, limit int) (hits []kb.Hit, err error) {
	s := f.server
	out := s.profile.steps["search"].last().out
	_, err = s.runPaged(ctx, "search", variables{"space": space, "words": words, "limit": limit}, func(result value) (bool, error) {
		fields, err := out.fieldsOf(result, pageKeys("excerpt")...)
		if err != nil {
			return false, err
		}
		p, err := s.listedPage(out, space, fields)
		e := s.entry(p)
		if err != nil || slices.ContainsFunc(hits, func(hit kb.Hit) bool { return hit.EntryID == e.ID }) {
			return false, err
		}
		hits = append(hits, kb.Hit{EntryID: e.ID, Title: e.Name, Excerpt: plain(fields["excerpt"])})
		if len(hits) == limit {
			return true, errEnough
		}
		return true, nil
	})
	return hits, err
}
