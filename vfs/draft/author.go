package draft

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Author is the name of a session that writes drafts. It holds no control character.
type Author string

// Unnamed is the one author of all the calls that name no session.
const Unnamed Author = "(unnamed)"

type authorKey struct{}

// WithAuthor makes author the writer of the drafts that are made under ctx.
func WithAuthor(ctx context.Context, author Author) context.Context {
	return context.WithValue(ctx, authorKey{}, author)
}

// AuthorOf returns who writes under ctx.
func AuthorOf(ctx context.Context) Author {
	author, _ := ctx.Value(authorKey{}).(Author)
	return cmp.Or(author, Unnamed)
}

// Authors is a set of authors, as sorted lines, so that drafts can be compared with ==.
type Authors string

// List returns the authors in order. A draft that records none is Unnamed's.
func (a Authors) List() (authors []Author) {
	for name := range strings.SplitSeq(cmp.Or(string(a), string(Unnamed)), "\n") {
		authors = append(authors, Author(name))
	}
	return authors
}

// Only reports whether author alone is in the set.
func (a Authors) Only(author Author) bool { return cmp.Or(Author(a), Unnamed) == author }

// With returns the union of two sets.
func (a Authors) With(more Authors) Authors {
	if a == "" || more == "" || a == more {
		return cmp.Or(a, more)
	}
	names := strings.Split(string(a+"\n"+more), "\n")
	slices.Sort(names)
	return Authors(strings.Join(slices.Compact(names), "\n"))
}
