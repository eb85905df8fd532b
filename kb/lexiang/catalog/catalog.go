// Package catalog learns a Lexiang server's tools, keeps their schemas on
// disk, and says which command and flags stand for each.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
)

// Catalog is every tool of a server. Its JSON is what 'lx tools schema' prints.
type Catalog struct {
	// Version is when it was fetched: the service does not number its schemas.
	Version    time.Time               `json:"version"`
	Categories []Category              `json:"categories"`
	Tools      map[string]lexiang.Tool `json:"tools"`
}

// Category is a group of tools, with a dotted name such as knowledge.entry.
type Category struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Count       int       `json:"tool_count"`
	Tools       []Summary `json:"tools"`
}

// Summary names a tool.
type Summary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

const (
	// maxAge is how long a cached catalog is used without asking the server.
	maxAge = 24 * time.Hour
	// cacheFormat is raised when the file changes shape. A file of another format is fetched again.
	cacheFormat = 1
)

type cacheFile struct {
	Format int `json:"format"`
	Catalog
}

func cachePath(user account.Account) (string, error) {
	return home.Cache("tools", home.Key(account.Endpoint(user.URL), user.Company)+".json")
}

// Cached makes no request. It is nil if nothing usable is cached.
func Cached(user account.Account) *Catalog {
	path, _ := cachePath(user)
	data, _ := os.ReadFile(path)
	var file cacheFile
	if json.Unmarshal(data, &file) != nil || file.Format != cacheFormat {
		return nil
	}
	return &file.Catalog
}

// Sync fetches the catalog and caches it.
func Sync(ctx context.Context, user account.Account) (*Catalog, error) {
	backend, err := user.Connect()
	if err != nil {
		return nil, err
	}
	defer backend.Client().Close()
	c, err := fetch(ctx, backend.Client())
	if err != nil {
		return nil, err
	}
	path, noHome := cachePath(user)
	if data, err := json.Marshal(cacheFile{cacheFormat, *c}); errors.Join(noHome, err) == nil {
		_ = atomicfile.Write(path, data) // Without it the next run asks again.
	}
	return c, nil
}

// Load gives the cached catalog if it is under maxAge old, or if the server cannot give a newer one.
func Load(ctx context.Context, user account.Account) (*Catalog, error) {
	cached := Cached(user)
	if cached != nil && time.Since(cached.Version).Abs() < maxAge {
		return cached, nil
	}
	fetched, err := Sync(ctx, user)
	if cached != nil && ctx.Err() == nil {
		return cmp.Or(fetched, cached), nil
	}
	return fetched, err
}

// Row is a tool in a listing.
type Row struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	// Command is empty for a tool with no category, which only 'lx mcp call' reaches.
	Command     string `json:"command"`
	Description string `json:"description"`
}

// Rows lists the tools by category and name. taken is as for [Catalog.Namespaces].
func (c *Catalog) Rows(taken func(namespace, name string) bool) []Row {
	byName := map[string]Row{}
	for _, space := range c.Namespaces(taken) {
		for _, command := range space.Commands {
			category := cmp.Or(byName[command.Tool.Name].Category, command.Category) // The server's own comes first.
			byName[command.Tool.Name] = Row{Category: category, Command: "lx " + space.Name + " " + command.Names[0]}
		}
	}
	rows := []Row{}
	for name, tool := range c.Tools {
		row := byName[name]
		row.Name, row.Description = name, tool.Description
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Category, b.Category), cmp.Compare(a.Name, b.Name)) })
	return rows
}
