package blockapi_test

import (
	"lx/mdx"
	"lx/mdx/blockapi"
)

func render(page []*mdx.Block) string { return string(mdx.Render(page)) }

func wire(page []*mdx.Block) string { return string(blockapi.Encode(blockapi.Flatten("root", page))) }
