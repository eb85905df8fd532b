package resources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/base/screen"
	"lx/vfs"
)

// unavailable explains a failure of the whole server.
func (c *connector) unavailable(ctx context.Context, used *connection, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // Its text has the whole address.
	}
	reason := err.Error()
	_, broken := errors.AsType[*transport.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		reason = fmt.Sprintf("no answer in %v", callTimeout)
	case errors.Is(err, transport.ErrAuthorizationRequired), errors.Is(err, transport.ErrUnauthorized):
		reason = strings.TrimSuffix("it wants a valid token; "+c.config.LoginAdvice, "; ")
	case broken && used.process != nil:
		reason = used.process.lastWords()
	}
	return vfs.Unavailable(fmt.Errorf("cannot read %s: %s", c.Name(), oneLine(reason)))
}

// refusal explains the server's answer to one request.
func (c *connector) refusal(err error) error {
	switch {
	case err == nil:
		return nil
	// Later protocol versions report an unknown URI as an invalid parameter.
	case errors.Is(err, mcp.ErrResourceNotFound), errors.Is(err, mcp.ErrInvalidParams):
		return missing(c.Name() + " says: " + oneLine(err.Error()))
	}
	return fmt.Errorf("%s says: %s", c.Name(), oneLine(err.Error()))
}

// missing is an error that matches fs.ErrNotExist.
type missing string

func (m missing) Error() string        { return string(m) }
func (m missing) Is(target error) bool { return target == fs.ErrNotExist }

// oneLine makes a server's words short, and safe for a terminal.
func oneLine(text string) string {
	return fmt.Sprintf("%.300s", screen.OneLine(text))
}
