package source

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"lx/internal/base/home"
	"lx/internal/search/passage"
	"lx/internal/search/static"
	"lx/internal/search/vectors"
	"lx/kb"
	"lx/kb/profile"
)

// Share returns where a server keeps the texts of some spaces of this source, once for all its users.
// Another set of spaces, or another profile, starts afresh.
func (o Options) Share(endpoint string, spaces []string) (kb.Shared, error) {
	if len(spaces) == 0 {
		return kb.Shared{}, nil
	}
	key := append([]string{endpoint}, slices.Sorted(slices.Values(spaces))...)
	if o.Profile != "" {
		p, err := profile.Load(o.Profile)
		if err != nil {
			return kb.Shared{}, err
		}
		key = append(key, p.Digest)
	} else if endpoint == "" || o.MCP != "" {
		return kb.Shared{}, errors.New("--shared-space needs Lexiang or a profile: no other source's pages are cached")
	}
	root, err := CacheRoot()
	return kb.Shared{Spaces: spaces, Dir: filepath.Join(root, "shared-"+home.Key(key...))}, err
}

func (t *Tenant) shared() kb.Shared {
	if t == nil {
		return kb.Shared{}
	}
	return t.Shared
}

// EmbedShared gives the shared texts vectors, if a model is named and they have changed since the revision last.
func (o Options) EmbedShared(ctx context.Context, shared kb.Shared, last string) (revision string, err error) {
	o.Tenant = &Tenant{Shared: shared}
	s := &Source{Options: o, offline: o.Offline}
	if model, err := s.openVectors().Model(); model == nil {
		return last, err
	}
	texts := kb.OpenSharedTexts(shared.Dir, o.CacheLimit)
	defer texts.Close()
	if revision = texts.Revision(); revision == last {
		return last, nil
	}
	readable := func(yield func(string, []byte) bool) {
		for name, data := range texts.All() {
			if text, err := passage.Text(ctx, name, data); err == nil && len(text) > 0 && !yield(name, passage.Clean(text)) {
				return
			}
		}
	}
	if err = s.FetchModel(ctx, func(static.Progress) {}); err == nil {
		_, err = s.vectors.Sync(ctx, vectors.Pages{Texts: readable}, func(vectors.Synced) {})
	}
	if err != nil {
		return last, err
	}
	return revision, nil
}
