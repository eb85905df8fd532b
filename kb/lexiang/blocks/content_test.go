package blocks_test

import (
	"strings"
	"testing"

	"lx/kb/lexiang/blocks"
	"lx/mdx"
)

func TestAutoTellsBlocksFromText(t *testing.T) {
	const divider = `{"block_type": "divider", "divider": {}}`
	for text, want := range map[string]string{
		divider:                         "---\n",
		"\r\n[\r\n " + divider + "]":    "---\n",
		"[" + divider + ",]":            "the content is not blocks as JSON",
		"[" + divider:                   "the content is not blocks as JSON",
		`{x} has a "block_type"`:        "{x} has",
		"```json\n" + divider + "\n```": "```json",
	} {
		parsed, err := blocks.Parse([]byte(text), blocks.Auto, nil)
		got := string(mdx.Render(parsed))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestAnUploadsSessionIsKept(t *testing.T) {
	parsed, err := blocks.Parse([]byte(`{"block_type":"image","image":{"session_id":"s1","caption":"c"}}`), blocks.Auto, nil)
	if err != nil || len(parsed) != 1 || parsed[0].SessionID != "s1" {
		t.Errorf("%v, %v", parsed, err)
	}
}
