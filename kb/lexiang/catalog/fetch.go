package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/kb/lexiang"
)

// fetch asks for the tools that the server shows, and for those that only its meta tools describe.
func fetch(ctx context.Context, client *lexiang.Client) (*Catalog, error) {
	shown, err := client.Tools(ctx)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Version: time.Now().UTC().Truncate(time.Second), Tools: map[string]lexiang.Tool{}}
	for _, tool := range shown {
		c.Tools[tool.Name] = tool
	}
	if c.Categories, err = fetchCategories(ctx, client); errors.Is(err, errors.ErrUnsupported) {
		c.Categories = byPrefix(shown)
	} else if err != nil {
		return nil, err
	}
	var hidden []lexiang.Tool
	for i, category := range c.Categories {
		c.Categories[i].Count = len(category.Tools)
		for _, tool := range category.Tools {
			if _, known := c.Tools[tool.Name]; !known {
				hidden = append(hidden, lexiang.Tool{Name: tool.Name, Description: tool.Description})
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(lexiang.DefaultConcurrency)
	for i := range hidden {
		group.Go(func() error { return fetchSchema(ctx, client, &hidden[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, tool := range hidden {
		c.Tools[tool.Name] = tool
	}
	return c, nil
}

func fetchCategories(ctx context.Context, client *lexiang.Client) ([]Category, error) {
	reply, err := client.Call(ctx, "list_tool_categories", nil)
	if err != nil {
		return nil, err
	}
	var list struct{ Categories []Category }
	if err := json.Unmarshal(reply.Data, &list); err != nil {
		return nil, fmt.Errorf("the reply to list_tool_categories is not a list of categories: %w", err)
	}
	return list.Categories, nil
}

// byPrefix groups tools by the first word of their names, for a server that has no categories.
func byPrefix(tools []lexiang.Tool) (categories []Category) {
	index := map[string]int{}
	for _, tool := range tools {
		prefix, _, _ := strings.Cut(tool.Name, "_")
		if _, known := index[prefix]; !known {
			index[prefix] = len(categories)
			categories = append(categories, Category{Name: prefix})
		}
		category := &categories[index[prefix]]
		category.Tools = append(category.Tools, Summary{tool.Name, tool.Description})
	}
	return categories
}

// fetchSchema leaves a tool without arguments if the server will not describe it: -d still reaches it.
func fetchSchema(ctx context.Context, client *lexiang.Client, tool *lexiang.Tool) error {
	reply, err := client.Call(ctx, "get_tool_schema", lexiang.Args{"tool_name": tool.Name, "format": "json"})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return err
	}
	described := unwrap(reply.Data)
	tool.Description = cmp.Or(described.Description, tool.Description)
	tool.InputSchema, tool.OutputSchema = described.InputSchema, described.OutputSchema
	return nil
}

// unwrap finds the tool, which comes bare, under "tool" or under "schema", and perhaps as a string.
func unwrap(data []byte) lexiang.Tool {
	var quoted string
	if json.Unmarshal(data, &quoted) == nil {
		data = []byte(quoted)
	}
	var reply struct {
		lexiang.Tool
		Inner  json.RawMessage `json:"tool"`
		Schema json.RawMessage `json:"schema"`
	}
	_ = json.Unmarshal(data, &reply) // Any other shape describes nothing.
	switch {
	case reply.InputSchema == nil && reply.Inner != nil:
		return unwrap(reply.Inner)
	case reply.InputSchema == nil && reply.Schema != nil:
		return unwrap(reply.Schema)
	}
	return reply.Tool
}
