package emulator

import (
	"maps"
	"slices"
	"strings"
)

// callTool is reached only by a call_tool inside a call_tool: the outer one is unwrapped on arrival.
func (r *request) callTool() (any, error) { return nil, invalid("tool_name: cannot be call_tool") }

// documented lists the tools that keep accepts, by name.
func (r *request) documented(keep func(*tool) bool) []object {
	found := []object{}
	for _, name := range slices.Sorted(maps.Keys(toolsByName())) {
		if t := toolsByName()[name]; r.documents(t) && keep(t) {
			found = append(found, object{"name": t.name, "description": t.summary})
		}
	}
	return found
}

func (r *request) listCategories() (any, error) {
	var list []object
	for _, c := range categories() {
		tools := r.documented(func(t *tool) bool { return t.category == c.name })
		list = append(list, object{"name": c.name, "description": c.summary, "tool_count": len(tools), "tools": tools})
	}
	return bare{"categories": list}, nil
}

func (r *request) searchTools() (any, error) {
	return bare{"tools": r.documented(func(t *tool) bool {
		return strings.HasPrefix(t.category, r.Category) && containsAll(t.name+" "+t.summary, words(r.Query))
	})}, nil
}

func (r *request) toolSchema() (any, error) {
	t := toolsByName()[r.ToolName]
	if !r.documents(t) {
		return nil, notFound("tool", r.ToolName)
	}
	described := bare{"name": t.name, "description": t.summary, "inputSchema": t.definition().InputSchema}
	if r.early() {
		return described, nil
	}
	return bare{"tool": described}, nil
}

func (r *request) fetch() (any, error) {
	switch r.Resource {
	case "entry":
		r.EntryID = r.ID
		return r.describeEntry()
	case "space":
		r.SpaceID = r.ID
		return r.describeSpace()
	case "team":
		r.TeamID = r.ID
		return r.describeTeam()
	case "file":
		r.FileID = r.ID
		return r.describeFile()
	}
	return nil, invalid("resource: must be entry, space, team or file")
}

func (r *request) early() bool { return r.switches.Early }

func (r *request) staff() object {
	return object{"id": r.switches.User, "display_name": r.switches.User}
}

func (r *request) whoami() (any, error) {
	company := object{"id": idOf("company:" + r.switches.Name), "code": companyCode, "name": "Emulator", "sub_server_type": "v2"}
	me := object{"staff": r.staff(), "company": company}
	if !r.early() {
		company["company_domain"] = "https://kb.example"
		if personal := r.personalSpace(); personal != nil {
			me["personal_space"] = object{"id": personal.id, "name": personal.root.name, "root_entry_id": personal.root.id}
		}
	}
	return me, nil
}

// colleagueID is that of whoever has made what the user has not.
const colleagueID = "c011ea90e0000000000000000000000a"

func (r *request) searchStaff() (any, error) {
	if r.StaffID == colleagueID {
		return object{"staffs": []object{{"id": colleagueID, "display_name": "A colleague"}}}, nil
	} else if r.StaffID != r.switches.User {
		return object{}, nil
	}
	return object{"staffs": []object{r.staff()}}, nil
}

// No tool writes comments, so there are none to read.

func (r *request) listComments() (any, error) {
	_, err := r.entry(r.TargetID)
	return object{}, err
}

func (r *request) describeComment() (any, error) { return nil, notFound("comment", r.CommentID) }
