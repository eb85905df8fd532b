package servers

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// confluence follows the REST API that Atlassian publishes for Confluence Data Center. A page's text is its storage format.
type confluence struct{ standIn }

func (s *Server) startConfluence() error {
	c := &confluence{}
	address := s.serveStandIn(&c.standIn, map[string]route{
		"GET /rest/api/content":               c.list,
		"GET /rest/api/content/{id}":          c.get,
		"GET /rest/api/content/{id}/property": func(*http.Request) (int, object) { return http.StatusOK, object{"results": []object{}} },
		"GET /rest/api/search":                c.search,
	})
	s.MCP, s.Space = noProxy+"CONFLUENCE_URL="+address+" CONFLUENCE_PERSONAL_TOKEN=stand-in FASTMCP_CHECK_FOR_UPDATES=off mcp-atlassian", "DOC"
	return need("mcp-atlassian")
}

// number is a page's id as Confluence has them.
func number(id string) string { return strings.TrimLeft(id[strings.LastIndexByte(id, '-')+1:], "0") }

func (c *confluence) content(p *treePage) object {
	ancestors := []object{}
	for above := c.byID(p.parent); above != nil; above = c.byID(above.parent) {
		ancestors = append([]object{{"id": number(above.id), "type": "page", "title": above.title}}, ancestors...)
	}
	return object{
		"id": number(p.id), "type": "page", "status": "current", "title": p.title, "ancestors": ancestors,
		"space": object{"id": 1, "key": "DOC", "name": "Docs"}, "version": object{"number": 1},
		"body": object{"storage": object{"value": p.text, "representation": "storage"}},
	}
}

func (c *confluence) list(r *http.Request) (int, object) {
	if r.FormValue("spaceKey") != "DOC" {
		return http.StatusNotFound, object{"statusCode": http.StatusNotFound, "message": "No space with key : " + r.FormValue("spaceKey")}
	}
	start, _ := strconv.Atoi(r.FormValue("start"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	end, results, links := min(start+limit, len(c.pages)), []object{}, object{}
	for _, p := range c.pages[min(start, end):end] {
		results = append(results, c.content(p))
	}
	if end < len(c.pages) {
		next := r.URL.Query()
		next.Set("start", strconv.Itoa(end))
		links["next"] = r.URL.Path + "?" + next.Encode()
	}
	return http.StatusOK, object{"results": results, "start": start, "limit": limit, "size": len(results), "_links": links}
}

func (c *confluence) get(r *http.Request) (int, object) {
	for _, p := range c.pages {
		if number(p.id) == r.PathValue("id") {
			return http.StatusOK, c.content(p)
		}
	}
	return http.StatusNotFound, object{"statusCode": http.StatusNotFound, "message": "No content found with id"}
}

func (c *confluence) search(r *http.Request) (int, object) {
	results := []object{}
	words := regexp.MustCompile(`text ~ "(.*)"`).FindStringSubmatch(r.FormValue("cql"))
	for _, p := range c.pages {
		if words != nil && strings.Contains(p.text, words[1]) {
			results = append(results, object{"content": c.content(p), "title": p.title, "excerpt": words[1]})
		}
	}
	return http.StatusOK, object{"results": results, "start": 0, "size": len(results), "totalSize": len(results)}
}
