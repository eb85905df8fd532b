package lexiang

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"lx/kb"
)

// sharedHost serves every tenant, and so must be told which one is meant.
const sharedHost = "lexiangla.com"

// URL implements kb.Linker.
func (b *Backend) URL(ctx context.Context, entry kb.Entry) (string, error) {
	me, err := b.whoami(ctx)
	if err != nil {
		return "", err
	}
	link := url.URL{Scheme: "https", Host: sharedHost, Path: "/pages/" + entry.ID}
	if entry.Kind == kb.Folder && entry.ParentID == "" && entry.SpaceID != "" {
		link.Path = "/spaces/" + entry.SpaceID
	}
	domain := me.Company.Domain
	if !strings.Contains(domain, "://") {
		domain = "https://" + domain
	}
	if site, err := url.Parse(domain); err == nil && isWeb(site) {
		link.Scheme, link.Host = site.Scheme, site.Host
	}
	if code := cmp.Or(me.Company.Code, b.client.company); code != "" && link.Host == sharedHost {
		link.RawQuery = url.Values{"company_from": {code}}.Encode()
	}
	return link.String(), nil
}

// EntryID implements kb.Linker. Any host will do, since a tenant can have its own.
func (b *Backend) EntryID(address string) (string, bool) {
	id := parseLink(address).entryID
	return id, id != ""
}

// link holds the ids that a web address names.
type link struct{ spaceID, entryID string }

func parseLink(address string) link {
	var found link
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return found
	}
	if id := parsed.Query().Get("entry_id"); isID(id) {
		found.entryID = id
	}
	parts := strings.Split(parsed.Path, "/")
	for i, id := range parts[1:] {
		switch {
		case !isID(id):
		case parts[i] == "spaces":
			found.spaceID = id
		case parts[i] == "pages":
			found.entryID = id
		}
	}
	return found
}

func isID(text string) bool {
	return len(text) == 32 && strings.Trim(text, "0123456789abcdefABCDEF") == ""
}
