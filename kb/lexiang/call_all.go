package lexiang

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
)

// NextPage is the token in a reply's data that asks for more. The last page may have one too.
func NextPage(data json.RawMessage) string {
	var list struct {
		Next   string `json:"next_page_token"`
		Search string `json:"page_token"`
	}
	_ = json.Unmarshal(data, &list) // Data of another shape has no next page.
	return cmp.Or(list.Next, list.Search)
}

// listItem is an element of one of the arrays in a reply.
type listItem struct {
	member string
	value  json.RawMessage
}

// CallAll calls any tool that takes page_token until its list ends, and
// returns the data as if one page held it all.
func (c *Client) CallAll(ctx context.Context, tool string, given Args) (json.RawMessage, error) {
	args := Args{"limit": pageSize}
	maps.Copy(args, given)
	merged := map[string]any{}
	key := func(item listItem) string { return item.member + string(item.value) }
	items, err := collect(tool, key, func(token string) ([]listItem, string, error) {
		reply, err := c.Call(ctx, tool, with(args, "page_token", token))
		var page map[string]json.RawMessage
		if err == nil && reply.Data != nil && json.Unmarshal(reply.Data, &page) != nil {
			err = c.lacking(tool, "a list")
		}
		return mergePage(merged, page), NextPage(reply.Data), err
	})
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		list, _ := merged[item.member].([]json.RawMessage)
		merged[item.member] = append(list, item.value)
	}
	for _, member := range []string{"page_token", "next_page_token", "prev_page_token", "has_more"} {
		delete(merged, member)
	}
	return json.Marshal(merged)
}

// mergePage returns the elements of a page's arrays. Objects, which are tables
// by id, it joins in merged; of anything else it keeps the first value.
func mergePage(merged map[string]any, page map[string]json.RawMessage) (items []listItem) {
	for member, value := range page {
		var list []json.RawMessage
		table, _ := merged[member].(map[string]json.RawMessage)
		switch {
		case json.Unmarshal(value, &list) == nil:
			for _, element := range list {
				items = append(items, listItem{member, element})
			}
			if list != nil {
				merged[member] = list[:0]
			}
		case json.Unmarshal(value, &table) == nil:
			merged[member] = table
		case merged[member] == nil:
			merged[member] = value
		}
	}
	return items
}
