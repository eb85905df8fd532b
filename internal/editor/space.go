package editor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"lx/internal/source"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/vfs"
)

type treeNode struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Type        string     `json:"entry_type"`
	HasChildren bool       `json:"has_children"`
	Children    []treeNode `json:"children,omitempty"`
}

func (s *Server) tree(ctx context.Context, p params) (any, error) {
	depth, err := p.integer("depth", 1)
	if err != nil {
		return nil, err
	}
	service, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	space, err := service.Lexiang.Space(ctx, p.text("space_id"))
	if err != nil {
		return nil, err
	}
	nodes, err := subtree(ctx, service.Lexiang, space.Root(), depth)
	return object{"tree": nodes}, err
}

// subtree lists parent, and depth more levels.
func subtree(ctx context.Context, backend kb.Backend, parent kb.Entry, depth int) ([]treeNode, error) {
	children, err := backend.Children(ctx, parent)
	if err != nil {
		return nil, err
	}
	nodes := make([]treeNode, len(children))
	group, ctx := errgroup.WithContext(ctx)
	for i, child := range children {
		nodes[i] = treeNode{ID: child.ID, Name: child.Name, Type: child.Type, HasChildren: child.HasChildren}
		if child.HasChildren && depth > 0 {
			group.Go(func() (err error) {
				nodes[i].Children, err = subtree(ctx, backend, child, depth-1)
				return err
			})
		}
	}
	return nodes, group.Wait()
}

// openSpace shows one space through the cache that the shell reads.
func (s *Server) openSpace(ctx context.Context, p params) (*source.Source, error) {
	options := s.Options.Source
	options.Spaces = []string{p.text("space_id")}
	return source.Connect(ctx, options)
}

type syncFailure struct {
	Name  string `json:"name"`
	Error string `json:"error"`
}

func (s *Server) syncSpace(ctx context.Context, p params) (any, error) {
	space, err := s.openSpace(ctx, p)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	count, failures := 0, []syncFailure{}
	for step := range space.KB.Sync(ctx) {
		if count = step.Done; errors.Is(step.Err, kb.ErrUnavailable) || step.Err != nil && step.Path == "/" {
			return nil, step.Err
		} else if step.Err != nil {
			failures = append(failures, syncFailure{step.Path, vfs.Reason(step.Err)})
		}
	}
	return object{"synced": len(failures) == 0, "entryCount": count, "errors": failures, "space_id": p["space_id"]}, nil
}

func (s *Server) syncContent(ctx context.Context, p params) (any, error) {
	var entries []struct{ EntryID, Name string }
	if list, err := json.Marshal(p["entries"]); err != nil || json.Unmarshal(list, &entries) != nil || entries == nil {
		return nil, &rpcError{codeParams, "entries is required, as a list of {entryId, name}"}
	}
	space, err := s.openSpace(ctx, p)
	if err != nil {
		return nil, err
	}
	defer space.Close()
	force, outcomes := p["force"] == true, make([]error, len(entries))
	var group errgroup.Group
	group.SetLimit(lexiang.DefaultConcurrency)
	for i, entry := range entries {
		group.Go(func() error {
			if outcomes[i] = fetchEntry(space.KB.WithContext(ctx), entry.EntryID, force); errors.Is(outcomes[i], kb.ErrUnavailable) {
				return outcomes[i]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	stored, failures := []string{}, []syncFailure{}
	for i, entry := range entries {
		if outcomes[i] == nil {
			stored = append(stored, entry.EntryID)
		} else {
			failures = append(failures, syncFailure{entry.Name, vfs.Reason(outcomes[i])})
		}
	}
	return object{
		"succeeded": len(stored), "failed": len(failures), "errors": failures, "succeeded_entry_ids": stored, "space_id": p["space_id"], "force": force,
	}, nil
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
	if _, face, err := files.Entry(name); err == nil && face == kb.FaceBytes {
		if name, err = files.Locate(kb.FileID(id, kb.FaceExtract)); err != nil {
			return fmt.Errorf("it has no text: %w", err)
		}
	}
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	return file.Close()
}
