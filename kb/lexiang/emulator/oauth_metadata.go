package emulator

import (
	"net/http"
	"strings"
)

const (
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	resourceMetadataPath = "/.well-known/oauth-protected-resource/mcp"
	issuerPath           = "/oauth"
	resourceScope        = "kb"
)

// isOAuth knows one place for the login server's metadata in each shape of the service.
func isOAuth(path string, options *Options) bool {
	switch {
	case !options.OAuth:
		return false
	case strings.HasPrefix(path, oauthPath):
		return true
	case options.SpecLogin:
		return path == resourceMetadataPath || path == serverMetadataPath+issuerPath
	case options.Early:
		return path == serverMetadataPath
	}
	return path == "/mcp"+serverMetadataPath
}

func resourceOf(req *http.Request) string { return "http://" + req.Host + "/mcp" }

func metadata(req *http.Request, options *Options) reply {
	issuer := "http://" + req.Host + issuerPath
	if req.URL.Path == resourceMetadataPath {
		return jsonReply(object{"resource": resourceOf(req), "authorization_servers": []string{issuer}, "scopes_supported": []string{resourceScope}})
	}
	if strings.HasPrefix(req.URL.Path, oauthPath) {
		return textReply(http.StatusNotFound, "no such page")
	}
	document := object{
		"authorization_endpoint": issuer + "/authorize", "token_endpoint": issuer + "/token", "registration_endpoint": issuer + "/register",
		"scopes_supported": []string{"offline_access"},
	}
	if options.SpecLogin {
		document["issuer"], document["code_challenge_methods_supported"] = issuer, []string{"S256"}
		document["token_endpoint_auth_methods_supported"] = []string{"client_secret_basic", "none"}
	}
	return jsonReply(document)
}

// refuseToken says where to log in, if the server follows the specification.
func refuseToken(req *http.Request, options *Options) reply {
	refusal := textReply(http.StatusUnauthorized, "invalid token")
	if options.OAuth && options.SpecLogin {
		refusal.challenge = `Bearer resource_metadata="http://` + req.Host + resourceMetadataPath + `"`
	}
	return refusal
}
