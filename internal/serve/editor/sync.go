package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"lx/internal/app/source"
	"lx/internal/base/jsonrpc"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/vfs"
)

type spaceParams struct {
	SpaceID string `json:"space_id"`
}

// openSpace shows one space through the cache that the shell reads.
func (s *Server) openSpace(ctx context.Context, id string) (*source.Source, error) {
	options := s.Options.Source
	options.Spaces = []string{id}
	return source.Connect(ctx, options)
}

type syncFailure struct {
	Name  string `json:"name"`
	Error string `json:"error"`
}

type spaceSync struct {
	EntryCount int           `json:"entryCount"`
	Errors     []syncFailure `json:"errors"`
	SpaceID    string        `json:"space_id"`
	Synced     bool          `json:"synced"`
}

func (s *Server) syncSpace(ctx context.Context, p spaceParams) (spaceSync, error) {
	result := spaceSync{Errors: []syncFailure{}, SpaceID: p.SpaceID}
	space, err := s.openSpace(ctx, p.SpaceID)
	if err != nil {
		return result, err
	}
	defer space.Close()
	for step := range space.KB.Sync(ctx) {
		if result.EntryCount = step.Done; errors.Is(step.Err, vfs.ErrUnavailable) || step.Err != nil && step.Path == "/" {
			return result, step.Err
		} else if step.Err != nil {
			result.Errors = append(result.Errors, syncFailure{step.Path, vfs.Reason(step.Err)})
		}
	}
	result.Synced = len(result.Errors) == 0
	return result, nil
}

type contentParams struct {
	SpaceID string        `json:"space_id"`
	Entries []wantedEntry `json:"entries"`
	Force   bool          `json:"force"`
}

// wantedEntry has its id in either case, as a method's own parameters do.
type wantedEntry struct {
	CamelID string `json:"entryId"`
	SnakeID string `json:"entry_id"`
	Name    string `json:"name"`
}

func (e wantedEntry) id() string { return cmp.Or(e.SnakeID, e.CamelID) }

type contentSync struct {
	Errors    []syncFailure `json:"errors"`
	Failed    int           `json:"failed"`
	Force     bool          `json:"force"`
	SpaceID   string        `json:"space_id"`
	Succeeded int           `json:"succeeded"`
	Stored    []string      `json:"succeeded_entry_ids"`
}

func (s *Server) syncContent(ctx context.Context, p contentParams) (contentSync, error) {
	result := contentSync{Errors: []syncFailure{}, Force: p.Force, SpaceID: p.SpaceID, Stored: []string{}}
	if p.Entries == nil {
		return result, jsonrpc.Errorf(jsonrpc.CodeParams, "entries is required, as a list of {entryId, name}")
	}
	space, err := s.openSpace(ctx, p.SpaceID)
	if err != nil {
		return result, err
	}
	defer space.Close()
	outcomes := make([]error, len(p.Entries))
	var group errgroup.Group
	group.SetLimit(lexiang.DefaultConcurrency)
	for i, entry := range p.Entries {
		group.Go(func() error {
			if outcomes[i] = fetchEntry(space.KB.WithContext(ctx), entry.id(), p.Force); errors.Is(outcomes[i], vfs.ErrUnavailable) {
				return outcomes[i]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return result, err
	}
	for i, entry := range p.Entries {
		if outcomes[i] == nil {
			result.Stored = append(result.Stored, entry.id())
		} else {
			result.Errors = append(result.Errors, syncFailure{entry.Name, vfs.Reason(outcomes[i])})
		}
	}
	result.Succeeded, result.Failed = len(result.Stored), len(result.Errors)
	return result, nil
}

// fetchEntry reads an entry's text into the cache. For an attachment that is what the server has extracted.
func fetchEntry(files *kb.FS, id string, force bool) error {
	if force {
		files.Forget(id)
	}
	name, err := files.Locate(id)
	if err != nil {
		return err
	}
	if _, face, err := files.Entry(name); err == nil && face == kb.BytesFile {
		if name, err = files.Locate(kb.FileID(id, kb.ExtractFile)); err != nil {
			return fmt.Errorf("it has no text: %w", err)
		}
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	return file.Close()
}
