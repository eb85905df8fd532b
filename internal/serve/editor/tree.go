package editor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"lx/kb"
)

type treeParams struct {
	SpaceID string `json:"space_id"`
	Depth   *uint  `json:"depth"`
}

type treeResult struct {
	Tree []treeNode `json:"tree"`
}

type treeNode struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	Type        string     `json:"entry_type"`
	HasChildren bool       `json:"has_children"`
	Children    []treeNode `json:"children,omitempty"`
}

func (s *Server) tree(ctx context.Context, p treeParams) (result treeResult, _ error) {
	service, err := s.connect(ctx)
	if err != nil {
		return result, err
	}
	space, err := service.Lexiang.Space(ctx, p.SpaceID)
	if err != nil {
		return result, err
	}
	result.Tree, err = subtree(ctx, service.Lexiang, space.Root(), nil, *cmp.Or(p.Depth, new(uint(1))))
	return result, err
}

// subtree lists parent, and depth more levels. above has the ids of its ancestors.
func subtree(ctx context.Context, backend kb.Backend, parent kb.Entry, above []string, depth uint) ([]treeNode, error) {
	if slices.Contains(above, parent.ID) {
		return nil, fmt.Errorf("the server lists %q inside itself", parent.Name)
	}
	children, err := backend.Children(ctx, parent)
	if err != nil {
		return nil, err
	}
	above = append(slices.Clip(above), parent.ID)
	nodes := make([]treeNode, len(children))
	group, ctx := errgroup.WithContext(ctx)
	for i, child := range children {
		nodes[i] = treeNode{ID: child.ID, Name: child.Name, Type: child.Type, HasChildren: child.HasChildren}
		if child.HasChildren && depth > 0 {
			group.Go(func() (err error) {
				nodes[i].Children, err = subtree(ctx, backend, child, above, depth-1)
				return err
			})
		}
	}
	return nodes, group.Wait()
}
