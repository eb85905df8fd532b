// Package resources shows the resources of any MCP server as a read-only knowledge base.
//
// Each URI scheme is a space, and the rest of a URI is a path in it:
// demo://docs/guide/intro.md is the file docs/guide/intro.md of the space "demo".
//
//	backend, err := resources.New(resources.Config{Server: "npx some-mcp-server"})
//	defer backend.Close()
//	files := kb.New(backend, kb.Options{MaxAge: kb.DefaultMaxAge})
package resources

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"lx/kb"
	"lx/vfs"
)

// maxResources stops a listing whose pages never end.
const maxResources = 1_000_000

// Config says which server to read.
type Config struct {
	// Server is an http or https address, or else a command line, whose words may be quoted.
	Server string
	// Env is the whole environment of a command.
	Env []string
	// Dir, unless empty, is where a command runs.
	Dir string
	// Token, unless empty, is sent to an address as a bearer token.
	Token string
	// Transport, unless nil, carries the requests to an address, and may add a token of its own.
	Transport http.RoundTripper
	// LoginAdvice, unless empty, tells the user what to do when the server refuses a token.
	LoginAdvice string
	// OnCall, unless nil, runs after each call that succeeds.
	OnCall func(ctx context.Context, elapsed time.Duration)
}

// Backend reads one server. It connects at the first read, and again if the connection is lost.
type Backend struct {
	*connector

	// listing is held while the server is asked for its list.
	listing sync.Mutex
	tree    *tree
	listed  time.Time
}

var _ kb.Backend = (*Backend)(nil)

// New checks the configuration. It starts no process and makes no request.
func New(config Config) (*Backend, error) {
	connector, err := newConnector(config)
	return &Backend{connector: connector}, err
}

// Identity is the server's name: a server shows every user of lx the same.
func (b *Backend) Identity(context.Context) (string, error) { return b.Name(), nil }

// currentTree lists the resources. A server can only list them all, so the
// directories that one script reads share one list.
func (b *Backend) currentTree(ctx context.Context) (*tree, error) {
	b.listing.Lock()
	defer b.listing.Unlock()
	shared := min(vfs.RunAge(ctx), kb.DefaultMaxAge)
	if shared == 0 {
		shared = time.Second
	}
	if b.tree != nil && time.Since(b.listed) < shared {
		return b.tree, nil
	}
	all, err := b.list(ctx)
	if err != nil {
		if ctx.Err() == nil {
			err = vfs.Unavailable(err)
		}
		return nil, err
	}
	b.tree, b.listed = newTree(all), time.Now()
	return b.tree, nil
}

func (b *Backend) list(ctx context.Context) (all []mcp.Resource, err error) {
	var request mcp.ListResourcesRequest
	for seen := map[mcp.Cursor]bool{}; len(all)+len(seen) <= maxResources; {
		seen[request.Params.Cursor] = true
		var page *mcp.ListResourcesResult
		if err := b.call(ctx, func(ctx context.Context, server *client.Client) (err error) {
			page, err = server.ListResourcesByPage(ctx, request)
			return err
		}); err != nil {
			return nil, err
		}
		all = append(all, page.Resources...)
		if request.Params.Cursor = page.NextCursor; page.NextCursor == "" {
			return all, nil
		} else if seen[page.NextCursor] {
			return nil, fmt.Errorf("%s repeats a page of its list of resources", b.Name())
		}
	}
	return nil, fmt.Errorf("%s lists more than %d resources", b.Name(), maxResources)
}

// Spaces has a space for each URI scheme.
func (b *Backend) Spaces(ctx context.Context) ([]kb.Space, error) {
	tree, err := b.currentTree(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(tree.spaces), nil
}

// Space finds the space of a URI scheme.
func (b *Backend) Space(ctx context.Context, scheme string) (kb.Space, error) {
	spaces, err := b.Spaces(ctx)
	if err != nil {
		return kb.Space{}, err
	}
	if i := slices.IndexFunc(spaces, func(space kb.Space) bool { return space.ID == scheme }); i >= 0 {
		return spaces[i], nil
	}
	return kb.Space{}, missing(fmt.Sprintf("%s has no resource with the URI scheme %q", b.Name(), scheme))
}

// Children lists a directory.
func (b *Backend) Children(ctx context.Context, parent kb.Entry) ([]kb.Entry, error) {
	tree, err := b.currentTree(ctx)
	if err != nil {
		return nil, err
	}
	children, found := tree.children[parent.ID]
	if !found {
		return nil, missing("the server no longer lists this directory")
	}
	return slices.Clone(children), nil
}

// Text is a resource's bytes, whether the server sends them as text or as a blob.
func (b *Backend) Text(ctx context.Context, entry kb.Entry) ([]byte, error) {
	if entry.Kind == kb.Attachment {
		return nil, kb.ErrNotExtracted
	}
	return b.read(ctx, entry.Target)
}

// Download opens a resource's bytes.
func (b *Backend) Download(ctx context.Context, entry kb.Entry) (io.ReadCloser, error) {
	data, err := b.read(ctx, entry.Target)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// Size reads the resource, since the size in a listing is only a hint.
func (b *Backend) Size(ctx context.Context, entry kb.Entry) (int64, error) {
	data, err := b.read(ctx, entry.Target)
	return int64(len(data)), err
}

// read joins the parts of a resource, with each text starting on a line of its own.
func (b *Backend) read(ctx context.Context, uri string) (data []byte, err error) {
	var result *mcp.ReadResourceResult
	if err := b.call(ctx, func(ctx context.Context, server *client.Client) (err error) {
		result, err = server.ReadResource(ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: uri}})
		return err
	}); err != nil {
		return nil, err
	}
	for _, part := range result.Contents {
		switch part := part.(type) {
		case mcp.TextResourceContents:
			if len(data) > 0 && data[len(data)-1] != '\n' {
				data = append(data, '\n')
			}
			data = append(data, part.Text...)
		case mcp.BlobResourceContents:
			if data, err = base64.StdEncoding.AppendDecode(data, []byte(part.Blob)); err != nil {
				return nil, fmt.Errorf("%s sent a blob that is not base64", b.Name())
			}
		}
	}
	return data, nil
}
