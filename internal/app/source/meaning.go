package source

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/spf13/afero"

	"lx/commands"
	"lx/internal/search/embed"
	"lx/internal/search/rank"
	"lx/internal/search/static"
	"lx/internal/search/vectors"
	"lx/kb"
	"lx/vfs"
)

// meaning is nil for a tenant with no shared space, since only those are embedded for them.
func (s *Source) meaning() rank.Meaning {
	if tenant := s.Options.Tenant; tenant != nil && tenant.Shared.Dir == "" {
		return nil
	}
	return s.openVectors()
}

// openVectors reads nothing until a search or a sync needs it.
func (s *Source) openVectors() *vectors.Store {
	s.vectors = &vectors.Store{Model: sync.OnceValues(s.namedModel), Dir: func() (string, error) {
		if tenant := s.Options.Tenant; tenant != nil {
			return filepath.Join(tenant.Shared.Dir, kb.VectorsDir), nil
		}
		dir, err := s.CacheDir()
		return filepath.Join(dir, kb.VectorsDir), err
	}}
	return s.vectors
}

func (s *Source) namedModel() (vectors.Model, error) {
	settings, err := embed.UserSettings()
	if err != nil || settings.Model == "" {
		return nil, err
	}
	if settings.URL == "" {
		model, err := static.New(settings.Model)
		if err != nil {
			return nil, err
		}
		return model, nil
	}
	endpoint, err := embed.New(settings)
	if err != nil {
		return nil, err
	}
	if s.offline && !endpoint.IsLocal() {
		return nil, errors.New("--offline forbids a call to an embeddings server on another machine")
	}
	return endpoint, nil
}

// FetchModel downloads the model that the user has named, if it is one of the hub and is not there yet.
func (s *Source) FetchModel(ctx context.Context, progress func(static.Progress)) error {
	if s.vectors == nil {
		return nil
	}
	model, err := s.vectors.Model()
	if inProcess, ok := model.(*static.Model); ok {
		return inProcess.Fetch(ctx, s.offline, progress)
	}
	return err
}

// SyncVectors embeds the pages that need it, if the user has named a model. They should be synced first.
func (s *Source) SyncVectors(ctx context.Context, progress func(vectors.Synced)) (vectors.Synced, error) {
	if s.vectors == nil {
		return vectors.Synced{}, nil
	}
	var pages vectors.Pages
	var files afero.Fs = s.Indexed
	if s.KB != nil {
		// The cache also has the spaces that are not mounted now.
		files, pages.Others = s.KB, s.KB.IndexedSums()
	}
	table := vfs.NewTable()
	if err := table.Mount("/", files); err != nil {
		return vectors.Synced{}, err
	}
	pages.Texts = commands.SearchedTexts(table.View(ctx, "/"))
	return s.vectors.Sync(ctx, pages, progress)
}
