package servers

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NotionLimit is the length past which the stand-in for Notion cuts a page, and says so.
const NotionLimit = 200_000

// notion follows the OpenAPI description that Notion publishes with its server.
type notion struct {
	standIn
	calls int
}

func (s *Server) startNotion() error {
	n := &notion{}
	address := s.serveStandIn(&n.standIn, map[string]route{
		"GET /v1/users/me":              n.handle(func(*treePage, notionBody) (int, object) { return http.StatusOK, object{"object": "user", "id": "bot"} }),
		"POST /v1/search":               n.handle(n.search),
		"POST /v1/pages":                n.handle(n.create),
		"PATCH /v1/pages/{id}":          n.handle(n.patch),
		"POST /v1/pages/{id}/move":      n.handle(n.move),
		"GET /v1/pages/{id}/markdown":   n.handle(n.markdown),
		"PATCH /v1/pages/{id}/markdown": n.handle(n.edit),
	})
	s.MCP, s.Extension = noProxy+"BASE_URL="+address+" NOTION_TOKEN=stand-in notion-mcp-server", ".mdx"
	return need("notion-mcp-server")
}

type notionEdit struct {
	Old string `json:"old_str"`
	New string `json:"new_str"`
}

type notionBody struct {
	StartCursor string `json:"start_cursor"`
	InTrash     bool   `json:"in_trash"`
	Parent      struct {
		PageID string `json:"page_id"`
	}
	Properties struct {
		Title struct {
			Title []struct{ Text struct{ Content string } }
		}
	}
	Replace *notionEdit `json:"replace_content"`
	Update  struct {
		Edits []notionEdit `json:"content_updates"`
	} `json:"update_content"`
}

func notionError(status int, code, message string) (int, object) {
	return status, object{"object": "error", "status": status, "code": code, "message": message}
}

// handle also turns every seventh call away, as the service's rate limit would.
func (n *notion) handle(answer func(*treePage, notionBody) (int, object)) route {
	return func(r *http.Request) (int, object) {
		var body notionBody
		n.calls++
		if n.calls%7 == 0 {
			return notionError(http.StatusTooManyRequests, "rate_limited", "You have been rate limited.")
		} else if r.Method != http.MethodGet && json.NewDecoder(r.Body).Decode(&body) != nil {
			return notionError(http.StatusBadRequest, "validation_error", "body failed validation")
		}
		page := n.byID(r.PathValue("id"))
		if page == nil && r.PathValue("id") != "" || body.Parent.PageID != "" && n.byID(body.Parent.PageID) == nil {
			return notionError(http.StatusNotFound, "object_not_found", "Could not find page.")
		} else if page != nil && r.Method != http.MethodGet {
			page.edited = time.Now()
		}
		return answer(page, body)
	}
}

func notionPage(p *treePage) object {
	parent := object{"type": "workspace", "workspace": true}
	if p.parent != "" {
		parent = object{"type": "page_id", "page_id": p.parent}
	}
	return object{
		"object": "page", "id": p.id, "parent": parent, "in_trash": p.trashed, "url": "https://notion.invalid/" + p.id,
		"last_edited_time": p.edited.UTC().Format("2006-01-02T15:04:00.000Z"),
		"properties":       object{"title": object{"id": "title", "type": "title", "title": []object{{"plain_text": p.title}}}},
	}
}

// search sends three pages at a time, so that a short listing has several parts.
func (n *notion) search(_ *treePage, body notionBody) (int, object) {
	pages := slices.DeleteFunc(slices.Clone(n.pages), func(p *treePage) bool { return p.trashed })
	start, _ := strconv.Atoi(strings.TrimPrefix(body.StartCursor, "at"))
	end, results := min(start+3, len(pages)), []object{}
	for _, p := range pages[min(start, end):end] {
		results = append(results, notionPage(p))
	}
	reply := object{"object": "list", "results": results, "has_more": end < len(pages), "next_cursor": nil}
	if end < len(pages) {
		reply["next_cursor"] = "at" + strconv.Itoa(end)
	}
	return http.StatusOK, reply
}

func (n *notion) create(_ *treePage, body notionBody) (int, object) {
	return n.patch(n.add(body.Parent.PageID, ""), body)
}

func (n *notion) patch(p *treePage, body notionBody) (int, object) {
	for _, part := range body.Properties.Title.Title {
		p.title = part.Text.Content
	}
	p.trashed = body.InTrash
	return http.StatusOK, notionPage(p)
}

func (n *notion) move(p *treePage, body notionBody) (int, object) {
	p.parent = body.Parent.PageID
	return http.StatusOK, notionPage(p)
}

func (n *notion) markdown(p *treePage, _ notionBody) (int, object) {
	text := strings.TrimSuffix(p.text, "\n")
	return http.StatusOK, object{
		"object": "page_markdown", "id": p.id, "markdown": text[:min(len(text), NotionLimit)], "truncated": len(text) > NotionLimit, "unknown_block_ids": []string{},
	}
}

// edit looks in the text as markdown sends it, which has no final newline.
func (n *notion) edit(p *treePage, body notionBody) (int, object) {
	text := strings.TrimSuffix(p.text, "\n")
	if body.Replace != nil {
		text = body.Replace.New
	}
	for _, edit := range body.Update.Edits {
		if edit.Old == "" || !strings.Contains(text, edit.Old) {
			return notionError(http.StatusBadRequest, "validation_error", "No matches found for old_str.")
		}
		text = strings.Replace(text, edit.Old, edit.New, 1)
	}
	p.text = strings.TrimSuffix(text, "\n") + "\n"
	return n.markdown(p, body)
}
