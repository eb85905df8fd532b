package lexiang

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lx/kb"
)

// space is a space on the wire.
type space struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	RootID     string `json:"root_entry_id"`
	EntryCount number `json:"entry_count"`
	CreatedAt  number `json:"created_at"`
	EditedAt   number `json:"edited_at"`
	DeletedAt  number `json:"deleted_at"`
}

const spaceFields = "id name root_entry_id entry_count created_at edited_at deleted_at"

func (s space) key() string { return s.ID }

func (s space) complete() bool { return s.RootID != "" && (s.CreatedAt != 0 || s.EditedAt != 0) }

func (s space) toKB() kb.Space {
	return kb.Space{ID: s.ID, Name: s.Name, RootID: s.RootID, CreatedAt: s.CreatedAt.time(), Stamp: s.stamp()}
}

// stamp is empty if the server told nothing that it could be made of.
func (s space) stamp() string {
	if s.EditedAt == 0 && s.EntryCount == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.EditedAt, s.EntryCount)
}

type spaceReply struct {
	Space space `json:"space"`
}

func (r spaceReply) complete() bool { return r.Space.complete() }
func (spaceReply) fields() string   { return paths("space", spaceFields) }

type spaceList struct {
	Spaces []space `json:"spaces"`
	Next   string  `json:"next_page_token"`
}

func (l spaceList) complete() bool {
	return len(l.Spaces) == 0 || slices.ContainsFunc(l.Spaces, space.complete)
}
func (spaceList) fields() string { return paths("spaces", spaceFields) + ",next_page_token" }

type team struct {
	ID string `json:"id"`
}

// Spaces implements kb.Backend: the spaces of every team, the personal one, and
// then those visited lately. No other list has a space that is shared from a
// team which the user cannot list, nor, on early servers, the personal one.
// It avoids space_describe_personal_space, which creates that if there is none.
func (b *Backend) Spaces(ctx context.Context) ([]kb.Space, error) {
	var ofTeams, visited []space
	var me *user
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { ofTeams, err = b.teamSpaces(groupCtx); return err })
	group.Go(func() (err error) { me, err = b.whoami(groupCtx); return err })
	group.Go(func() (err error) { visited, err = b.visitedSpaces(groupCtx); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var spaces []kb.Space
	seen := map[string]bool{"": true}
	for _, found := range slices.Concat(ofTeams, []space{me.PersonalSpace}, visited) {
		if seen[found.ID] || found.DeletedAt != 0 {
			continue
		}
		seen[found.ID] = true
		if found.RootID == "" {
			var err error
			if found, err = b.describeSpace(ctx, "space_id", found.ID); errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
				continue // A visit can outlast the access.
			} else if err != nil {
				return nil, err
			}
		}
		spaces = append(spaces, found.toKB())
	}
	return spaces, nil
}

func (b *Backend) teamSpaces(ctx context.Context) ([]space, error) {
	const tool = "team_list_teams"
	teams, err := collect(tool, func(t team) string { return t.ID }, func(token string) ([]team, string, error) {
		list, err := call[struct {
			Teams []team `json:"teams"`
			Next  string `json:"next_page_token"`
		}](ctx, b.client, tool, paged(Args{}, token))
		return list.Teams, list.Next, err
	})
	if err != nil {
		return nil, err
	}
	spaces := make([][]space, len(teams))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(b.client.config.Concurrency)
	for i, team := range teams {
		group.Go(func() (err error) {
			spaces[i], err = b.listSpaces(ctx, "space_list_spaces", "team_id", team.ID)
			if errors.Is(err, fs.ErrPermission) {
				return nil // A team can be listed to someone who may not look inside.
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(spaces...), err
}

func (b *Backend) visitedSpaces(ctx context.Context) ([]space, error) {
	visited, err := b.listSpaces(ctx, "space_list_recently_spaces", "permission", "view")
	if failure, ok := errors.AsType[*Error](err); ok && (failure.Kind == Rejected || failure.Kind == Denied) || errors.Is(err, errors.ErrUnsupported) {
		return nil, nil // A server that will never give this list still has the others.
	}
	return visited, err
}

func (b *Backend) listSpaces(ctx context.Context, tool, by, value string) ([]space, error) {
	return collect(tool, space.key, func(token string) ([]space, string, error) {
		list, err := callFull[spaceList](ctx, b, tool, paged(Args{by: value}, token))
		return list.Spaces, list.Next, err
	})
}

// describeSpace finds a space by its "space_id" or by an "entry_id" in it.
func (b *Backend) describeSpace(ctx context.Context, by, id string) (space, error) {
	const tool = "space_describe_space"
	reply, err := callFull[spaceReply](ctx, b, tool, Args{by: id})
	if err == nil && reply.Space.RootID == "" {
		err = b.client.lacking(tool, "the space's root")
	}
	return reply.Space, err
}

// Space implements kb.Backend. A web address may be the space's or that of any entry in it.
func (b *Backend) Space(ctx context.Context, ref string) (kb.Space, error) {
	by, id := "space_id", ref
	if link := parseLink(ref); link.spaceID != "" {
		id = link.spaceID
	} else if link.entryID != "" {
		by, id = "entry_id", link.entryID
	} else if !isID(ref) {
		return b.spaceNamed(ctx, ref)
	}
	found, err := b.describeSpace(ctx, by, id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return b.spaceNamed(ctx, ref)
	case errors.Is(err, fs.ErrPermission):
		return kb.Space{}, fmt.Errorf("space %q: %w", ref, err)
	}
	return found.toKB(), err
}

func (b *Backend) spaceNamed(ctx context.Context, name string) (kb.Space, error) {
	spaces, err := b.Spaces(ctx)
	if err != nil {
		return kb.Space{}, err
	}
	matches := slices.DeleteFunc(slices.Clone(spaces), func(s kb.Space) bool { return s.Name != name && s.ID != name })
	if len(matches) == 0 {
		matches = slices.DeleteFunc(slices.Clone(spaces), func(s kb.Space) bool { return !strings.EqualFold(s.Name, name) })
	}
	switch len(matches) {
	case 0:
		return kb.Space{}, unknownSpaceError{name, spaces}
	case 1:
		return matches[0], nil
	}
	ids := sample(matches, func(s kb.Space) string { return oneLine(s.ID) })
	return kb.Space{}, fmt.Errorf("%d spaces are named %q; give one of their ids: %s", len(matches), name, ids)
}

type unknownSpaceError struct {
	ref     string
	visible []kb.Space
}

func (e unknownSpaceError) Error() string {
	if len(e.visible) == 0 {
		return fmt.Sprintf("no space %q, and this user can see none; check the token and --company", e.ref)
	}
	names := sample(e.visible, func(s kb.Space) string { return fmt.Sprintf("%q", s.Name) })
	return fmt.Sprintf("no space %q; give the name, id or web address of one of: %s", e.ref, names)
}

func (unknownSpaceError) Unwrap() error { return fs.ErrNotExist }

// sample lists as many spaces as fit a message.
func sample(spaces []kb.Space, label func(kb.Space) string) string {
	const most = 10
	var labels []string
	for _, s := range spaces[:min(len(spaces), most)] {
		labels = append(labels, label(s))
	}
	if len(spaces) > most {
		labels = append(labels, fmt.Sprintf("and %d more", len(spaces)-most))
	}
	return strings.Join(labels, ", ")
}
