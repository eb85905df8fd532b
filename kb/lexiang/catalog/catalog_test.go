package catalog

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"lx/kb/lexiang"
)

func TestNames(t *testing.T) {
	want := map[string]string{
		"teamspace.team team_list_teams":                         "list list-teams",
		"teamspace.team team_list_frequent_teams":                "frequent recent list-frequent list-frequent-teams",
		"knowledge.entry entry_import_content_to_entry":          "import-content-to import-content-to-entry",
		"knowledge.search search_kb_embedding_search":            "kb-embedding kb-embedding-search",
		"ai.ppt add_ppt_pages":                                   "add-pages add-ppt-pages",
		"connector.meeting tx_meeting_search_tx_meeting_records": "search-records search-tx-meeting-records",
		"knowledge.block block_move_blocks":                      "move-blocks",
		"x.note note_update_note":                                "update-note",
		"x.note note_update_notes":                               "update-notes",
	}
	c := Catalog{Tools: map[string]lexiang.Tool{}}
	for _, key := range append(slices.Collect(maps.Keys(want)), "x.note \x1b[2J", "x.--url tool") {
		category, tool, _ := strings.Cut(key, " ")
		c.Categories = append(c.Categories, Category{Name: category, Tools: []Summary{{Name: tool}}})
		c.Tools[tool] = lexiang.Tool{Name: tool}
	}
	got := map[string]string{}
	for _, space := range c.Namespaces(func(namespace, name string) bool { return namespace == "block" && name == "move" }) {
		for _, command := range space.Commands {
			got[command.Category+" "+command.Tool.Name] = strings.TrimSuffix(strings.Join(command.Names, " "), " "+command.Tool.Name)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		schema string
		given  []string
		want   string
	}{
		{`{"type":"boolean"}`, nil, `{}`},
		{`{"type":"boolean"}`, []string{"false"}, `{"x":false}`},
		{`{"type":"string"}`, []string{"7"}, `{"x":"7"}`},
		{`{"type":"number"}`, []string{"12345678901234567890"}, `{"x":12345678901234567890}`},
		{`{"type":["number","null"]}`, []string{`"7"`}, `it is not a number`},
		{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, []string{"7"}, `{"x":"7"}`},
		{`{"type":"string","enum":["a","b"]}`, []string{"c"}, `use one of ["a" "b"]`},
		{`{"type":"object"}`, []string{"[]"}, `it is not a JSON object`},
		{`{"type":null}`, []string{`{"a":1}`}, `{"x":{"a":1}}`},
		{`{"type":null}`, []string{`word`}, `{"x":"word"}`},
		{`{"type":null}`, []string{`{"a":`}, `it is not valid JSON`},
		{`{"type":"array","items":{"type":"string"}}`, []string{"a,b", "[1]"}, `{"x":["a,b","[1]"]}`},
		{`{"type":"array","items":{"type":"number"}}`, []string{"1", "[2,3]"}, `{"x":[1,2,3]}`},
		{`{"type":"array","items":{"type":"object"}}`, []string{"[]"}, `{"x":[]}`},
		{`{"type":"array","items":true}`, []string{"a"}, `{"x":["a"]}`},
	} {
		arguments := Arguments(lexiang.Tool{InputSchema: []byte(`{"properties":{"_mcp_fields":{},"x":` + c.schema + `}}`)})
		var err error
		for _, text := range c.given {
			err = arguments[0].Set(text)
		}
		var got []byte
		if err != nil {
			got = []byte(err.Error())
		} else {
			got, _ = json.Marshal(Values(arguments))
		}
		if string(got) != c.want {
			t.Errorf("%q for %s: got %s, want %s", c.given, c.schema, got, c.want)
		}
	}
}

func TestEveryShapeOfSchemaReply(t *testing.T) {
	const tool = `{"name":"t","inputSchema":{}}`
	quoted, _ := json.Marshal(tool)
	for _, reply := range []string{tool, `{"tool":` + tool + `}`, `{"schema":` + tool + `}`, `{"schema":` + string(quoted) + `}`} {
		if got := unwrap([]byte(reply)); string(got.InputSchema) != "{}" {
			t.Errorf("%s: got %+v", reply, got)
		}
	}
}

func TestSmartSheetToolsHaveOneNamespaceWhateverTheirCategory(t *testing.T) {
	c := Catalog{
		Categories: []Category{{Name: "knowledge.block", Tools: []Summary{{Name: "smartsheet_fetch"}}}, {Name: "knowledge.smartsheet", Tools: []Summary{{Name: "smartsheet_list_fields"}}}},
		Tools:      map[string]lexiang.Tool{},
	}
	for _, name := range []string{"smartsheet_fetch", "smartsheet_list_fields", "smartsheet_create"} {
		c.Tools[name] = lexiang.Tool{Name: name}
	}
	var got []string
	for _, space := range c.Namespaces(func(string, string) bool { return false }) {
		for _, command := range space.Commands {
			got = append(got, space.Name+" "+command.Names[0])
		}
	}
	if want := []string{"block smartsheet-fetch", "smartsheet list-fields", "smartsheet create", "smartsheet fetch"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
