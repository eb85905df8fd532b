package lexiang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"lx/kb"
)

// Backend reads a Lexiang knowledge base for package kb.
type Backend struct {
	client *Client
	me     atomic.Pointer[user]
	// terse is set once the server has left out a field that we need.
	terse atomic.Bool
}

var (
	_ kb.Backend  = (*Backend)(nil)
	_ kb.Feed     = (*Backend)(nil)
	_ kb.Clock    = (*Backend)(nil)
	_ kb.Stateful = (*Backend)(nil)
	_ kb.Locator  = (*Backend)(nil)
	_ kb.Linker   = (*Backend)(nil)
	_ kb.Searcher = (*Backend)(nil)
)

// NewBackend makes no request.
func NewBackend(client *Client) *Backend { return &Backend{client: client} }

// Client is the client that b calls through.
func (b *Backend) Client() *Client { return b.client }

// user is whoami's answer.
type user struct {
	Staff struct {
		ID   string `json:"id"`
		Name string `json:"display_name"`
	} `json:"staff"`
	Company struct {
		ID         string `json:"id"`
		Code       string `json:"code"`
		Name       string `json:"name"`
		Domain     string `json:"company_domain"`
		ServerType string `json:"sub_server_type"`
	} `json:"company"`
	PersonalSpace space `json:"personal_space"`
}

func (b *Backend) whoami(ctx context.Context) (*user, error) {
	if me := b.me.Load(); me != nil {
		return me, nil
	}
	me, err := call[user](ctx, b.client, toolWhoami, nil)
	switch {
	case err != nil:
		return nil, err
	case me.Staff.ID == "":
		return nil, b.client.lacking(toolWhoami, "the user's id")
	case me.Company.ServerType == "v1":
		return nil, fmt.Errorf("%w: this company is on Lexiang's older product, which has no spaces; log in to another", kb.ErrUnavailable)
	}
	b.me.Store(&me)
	return &me, nil
}

// Identity implements kb.Backend.
func (b *Backend) Identity(ctx context.Context) (string, error) {
	me, err := b.whoami(ctx)
	if err != nil {
		return "", err
	}
	return cmp.Or(me.Company.ID, me.Company.Code) + "/" + me.Staff.ID, nil
}

// lacking is the error for a successful reply without the one thing that it had to hold.
func (c *Client) lacking(tool, what string) *Error {
	return &Error{Kind: Malformed, Tool: tool, Message: "it lacks " + what, address: c.address}
}

// partial is a reply from which a server may leave out fields unless asked for them.
type partial interface {
	// complete reports whether the reply has the fields that we need.
	complete() bool
	// fields lists them all, for _mcp_fields.
	fields() string
}

// callFull is call for a partial reply. Early servers send some fields only if
// _mcp_fields names them; later ones send them anyway and read that argument
// differently. So it is sent only once a field has been found missing.
func callFull[T partial](ctx context.Context, b *Backend, tool string, args Args) (T, error) {
	var reply T
	if !b.terse.Load() {
		var err error
		if reply, err = call[T](ctx, b.client, tool, args); err != nil || reply.complete() {
			return reply, err
		}
		b.terse.Store(true)
	}
	args["_mcp_fields"] = reply.fields()
	reply, err := call[T](ctx, b.client, tool, args)
	if refusesFields(err) {
		delete(args, "_mcp_fields")
		return call[T](ctx, b.client, tool, args)
	}
	return reply, err
}

// refusesFields reports whether a call was turned away for its _mcp_fields.
func refusesFields(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == Rejected && strings.Contains(failure.Message, "_mcp_fields")
}

// paths puts prefix before each of the space-separated names, in the form that _mcp_fields takes.
func paths(prefix, names string) string {
	return prefix + "." + strings.ReplaceAll(names, " ", ","+prefix+".")
}
