package blockapi_test

import (
	"testing"

	"lx/mdx"
	"lx/mdx/blockapi"
)

func parse(t testing.TB, text string) []*mdx.Block {
	t.Helper()
	page, err := mdx.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return page
}

func render(page []*mdx.Block) string { return string(mdx.Render(page)) }

func wire(page []*mdx.Block) string { return string(blockapi.Encode(blockapi.Flatten("root", page))) }
