package emulator

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestBlocksAreCheckedAgainstTheSchema(t *testing.T) {
	s := must(New(nil, Options{}))
	_, root := s.AddSpace("s")
	page := s.AddPage(root, "P", `a <span color="teal">b</span>`)
	run := func(style string) string {
		return `{"elements":[{"text_run":{"content":"x","text_style":` + style + `}}]}`
	}
	for payload, want := range map[string]string{
		`"p","text":` + run(`{"text_color":"red"}`):                                 "text_color: must be #RRGGBB",
		`"p","text":` + run(`{"text_color":"teal"}`):                                "block_id_relation",
		`"p","text":{"style":{"align":"justify"}}`:                                  "align: must be one of",
		`"p","text":{"elements":[{"mention_date":{"date":"2026-03-01"}}]}`:          "mention_date.time: value is required",
		`"task","task":{"name":"","due_at":{"date":"2026-03-01","time":"9:30:00"}}`: "time: must be HH:MM:SS",
		`"task","task":{}`:                     "task.name: value is required",
		`"mermaid","mermaid":{}`:               "mermaid.content: value is required",
		`"callout","callout":{"icon":"1f4a1"}`: "callout.color: value is required",
		`"column","column":{}`:                 "column.width_ratio: value is required",
		`"image","image":{"file_id":"f"}`:      "image.session_id: value is required",
		`"database","database":{}`:             "cannot create",
	} {
		args := fmt.Sprintf(`{"entry_id":%q,"descendant":[{"block_id":"t","block_type":%s}]}`, page, payload)
		if got := callTool(t, s, "block_create_block_descendant", args); !strings.Contains(got, want) {
			t.Errorf("%s: %s", payload, got)
		}
	}
	args := fmt.Sprintf(`{"entry_id":%q,"updates":{%q:{"update_text_elements":%s}}}`, page, s.Blocks(page)[0].ID, run(`{"background_color":"#FFF"}`))
	if got := callTool(t, s, "block_update_blocks", args); !strings.Contains(got, "background_color: must be") {
		t.Error(got)
	}
}

func TestANewBlockGetsDefaults(t *testing.T) {
	s := must(New(nil, Options{}))
	_, root := s.AddSpace("s")
	page := s.AddPage(root, "P", "")
	callTool(t, s, "block_create_block_descendant", fmt.Sprintf(`{"entry_id":%q,"descendant":[{"block_id":"t","block_type":"code","code":{}}]}`, page))
	if got := s.Content(page); !strings.HasPrefix(got, "```plaintext\n") {
		t.Error(got)
	}
}

func TestEmbedsAndPicturesOfALoadedPage(t *testing.T) {
	s := must(New(nil, Options{}))
	_, root := s.AddSpace("s")
	page := s.AddPage(root, "P", "![a](f1)")
	s.AddEmbed(page, "database", "Orders")
	text := s.Content(page)
	copied := must(s.Backend().Client().ImportPage(t.Context(), root, "Q", text))
	if !strings.Contains(text, `<block type="database"`) || !strings.Contains(text, `text="Orders"`) || strings.Contains(s.Content(copied.ID), "<block") {
		t.Errorf("%s\nimported as\n%s", text, s.Content(copied.ID))
	}
	if picture := must(io.ReadAll(must(s.Backend().Client().DownloadFile(t.Context(), "f1")))); !bytes.HasPrefix(picture, []byte("\x89PNG")) {
		t.Errorf("%q", picture)
	}
}
