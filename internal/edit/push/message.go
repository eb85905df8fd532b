package push

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"lx/internal/base/home"
	"lx/vfs/draft"
)

// # The messages, version 1
//
// "message" is the text that the unnamed author has committed for the next
// push, and "messages/KEY" that of another author. KEY is a hash of the name.

func (r *Repo) author() draft.Author { return cmp.Or(r.Author, draft.Unnamed) }

// namedAuthor is the author as records have it.
func (r *Repo) namedAuthor() draft.Author {
	if r.Author == draft.Unnamed {
		return ""
	}
	return r.Author
}

func messageFile(author draft.Author) string {
	if author == draft.Unnamed {
		return "message"
	}
	return "messages/" + home.Key(string(author))
}

func (r *Repo) messageOf(author draft.Author) string {
	text, _ := r.State.Read(messageFile(author)) // A push needs none.
	return string(text)
}

// Message returns what the author has committed for the next push.
func (r *Repo) Message() string { return r.messageOf(r.author()) }

// HasMessages reports whether any author may have committed a message.
func (r *Repo) HasMessages() bool {
	others, _ := r.State.Sub("messages").List()
	return len(others) > 0 || r.messageOf(draft.Unnamed) != ""
}

// SetMessage replaces the author's message for the next push.
func (r *Repo) SetMessage(text string) error {
	if text == "" {
		return r.State.Remove(messageFile(r.author()))
	}
	return r.State.Write(messageFile(r.author()), []byte(text))
}

// messageAuthors lists the authors whose messages go with some changes: our own first, and on the host all who wrote them.
func (r *Repo) messageAuthors(changes []Change) []draft.Author {
	var all draft.Authors
	for _, c := range changes {
		if r.Host {
			all = all.With(c.Authors)
		}
	}
	authors := []draft.Author{r.author()}
	if all != "" {
		authors = append(authors, slices.DeleteFunc(all.List(), func(a draft.Author) bool { return a == r.author() })...)
	}
	return authors
}

// MessageFor returns the message that a push of some changes would have.
func (r *Repo) MessageFor(changes []Change) string {
	var texts []string
	for _, author := range r.messageAuthors(changes) {
		if text := r.messageOf(author); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// DropMessages forgets the messages that go with some changes, but for those of authors who still have one of rest.
func (r *Repo) DropMessages(changes, rest []Change) (err error) {
	for _, author := range r.messageAuthors(changes) {
		if !slices.ContainsFunc(rest, func(c Change) bool { return slices.Contains(c.Authors.List(), author) }) {
			err = errors.Join(err, r.State.Remove(messageFile(author)))
		}
	}
	return err
}
