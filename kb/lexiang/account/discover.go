package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
)

const (
	resourceMetadata = "/.well-known/oauth-protected-resource"
	serverMetadata   = "/.well-known/oauth-authorization-server"
	openIDMetadata   = "/.well-known/openid-configuration"

	ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

	useToken = "log in with --token TOKEN instead"
)

// authServer is an endpoint's login server, with what to ask it for.
type authServer struct {
	transport.AuthServerMetadata
	// resource names the endpoint, so that the token is good for no other (RFC 8707).
	resource string
	scopes   []string
}

// discover finds the login server as the MCP authorization specification says, and
// failing that where Lexiang has been seen to keep its metadata. mcp-go's own
// discovery knows only the first way, and guesses addresses where that finds nothing.
func discover(ctx context.Context, address string) (authServer, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return authServer{}, errors.New("the endpoint is not an http or https address; check --url and LX_MCP_URL")
	}
	server, err := discoverByResource(ctx, endpoint)
	if errors.Is(err, errNoDocument) {
		places := []string{origin(endpoint) + serverMetadata, address + serverMetadata, inserted(endpoint, serverMetadata)}
		server.AuthServerMetadata, err = firstDocument(ctx, places, hasEndpoints)
		server.resource, server.scopes = address, server.ScopesSupported
	}
	failure, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errNoDocument):
		return server, fmt.Errorf("%s offers no browser login (%w); %s", address, err, useToken)
	case unreachable:
		return server, fmt.Errorf("cannot reach %.200q: %w", Endpoint(failure.URL), failure.Err)
	case err != nil:
		return server, fmt.Errorf("the login server of %s %w; %s", address, err, useToken)
	}
	return server, server.check(endpoint)
}

// protectedResource is the metadata of RFC 9728.
type protectedResource struct {
	transport.OAuthProtectedResource
	Scopes []string `json:"scopes_supported"`
}

func discoverByResource(ctx context.Context, endpoint *url.URL) (server authServer, err error) {
	hint, scope, err := challenge(ctx, endpoint)
	if err != nil {
		return server, err
	}
	places := []string{inserted(endpoint, resourceMetadata), origin(endpoint) + resourceMetadata}
	if isSafe(hint, endpoint) {
		places = append([]string{hint}, places...)
	}
	described, err := firstDocument(ctx, places, func(r protectedResource) bool { return len(r.AuthorizationServers) > 0 })
	if err != nil {
		return server, err
	}
	// Otherwise a server could get hold of a token that is meant for another.
	if !strings.HasPrefix(Endpoint(endpoint.String())+"/", Endpoint(described.Resource)+"/") {
		return server, fmt.Errorf("would issue a token for %.200q instead", described.Resource)
	}
	if server.AuthServerMetadata, err = issuerMetadata(ctx, described.AuthorizationServers[0], endpoint); err != nil {
		return server, err
	}
	if len(server.CodeChallengeMethodsSupported) == 0 {
		return server, errors.New("does not list code_challenge_methods_supported, so it may not protect the login with PKCE")
	}
	server.resource, server.scopes = described.Resource, described.Scopes
	if scope != "" {
		server.scopes = strings.Fields(scope)
	}
	const renewable = "offline_access"
	if slices.Contains(server.ScopesSupported, renewable) && !slices.Contains(server.scopes, renewable) {
		server.scopes = append(server.scopes, renewable)
	}
	return server, nil
}

// challenge asks the endpoint with no token, and reads what its refusal says about logging in.
func challenge(ctx context.Context, endpoint *url.URL) (metadataURL, scope string, err error) {
	response, err := send(ctx, http.MethodPost, endpoint.String(), []byte(ping))
	if err != nil {
		return "", "", err
	}
	defer response.Body.Close()
	header := strings.Join(response.Header.Values("WWW-Authenticate"), ",")
	values := map[string]string{}
	for _, match := range regexp.MustCompile(`(\w+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`).FindAllStringSubmatch(header, -1) {
		values[strings.ToLower(match[1])] = cmp.Or(match[2], match[3])
	}
	return values["resource_metadata"], values["scope"], nil
}

func issuerMetadata(ctx context.Context, address string, endpoint *url.URL) (metadata transport.AuthServerMetadata, err error) {
	issuer, err := url.Parse(address)
	if err != nil || !isSafe(address, endpoint) {
		return metadata, fmt.Errorf("is at %.200q, where an https address is needed", address)
	}
	places := []string{inserted(issuer, serverMetadata), inserted(issuer, openIDMetadata), Endpoint(address) + openIDMetadata}
	metadata, err = firstDocument(ctx, places, hasEndpoints)
	if err == nil && metadata.Issuer != "" && Endpoint(metadata.Issuer) != Endpoint(address) {
		err = fmt.Errorf("is at %.200q, but calls itself %.200q", address, metadata.Issuer)
	}
	return metadata, err
}

func hasEndpoints(metadata transport.AuthServerMetadata) bool { return metadata.TokenEndpoint != "" }

// firstDocument tries each place in turn. Some servers answer any path, so a reply must also be fit.
func firstDocument[T any](ctx context.Context, places []string, fit func(T) bool) (document T, err error) {
	for _, place := range slices.Compact(places) {
		document, err = requestJSON[T](ctx, http.MethodGet, place, nil)
		if err == nil && !fit(document) {
			err = errNoDocument
		}
		if !errors.Is(err, errNoDocument) {
			break
		}
	}
	return document, err
}

func origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// inserted puts a well-known path between an address's host and its own path.
func inserted(address *url.URL, wellKnown string) string {
	return origin(address) + wellKnown + strings.TrimSuffix(address.EscapedPath(), "/")
}

// isSafe allows an address in the clear only on the host that the user chose to reach that way.
func isSafe(address string, endpoint *url.URL) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == endpoint.Scheme && u.Hostname() == endpoint.Hostname())
}

// check refuses a server that would expose the login's secrets.
func (s authServer) check(endpoint *url.URL) error {
	for _, address := range []string{s.AuthorizationEndpoint, s.TokenEndpoint, cmp.Or(s.RegistrationEndpoint, s.TokenEndpoint)} {
		if !isSafe(address, endpoint) {
			return fmt.Errorf("the login server of %s gives %.200q where an https address is needed; %s", endpoint, address, useToken)
		}
	}
	if methods := s.CodeChallengeMethodsSupported; len(methods) > 0 && !slices.Contains(methods, "S256") {
		return fmt.Errorf("the login server of %s does not offer PKCE with S256; %s", endpoint, useToken)
	}
	return nil
}
