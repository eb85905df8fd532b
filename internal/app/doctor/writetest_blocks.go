package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lx/kb/lexiang"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func (t *trial) blockProbes() []probe {
	creating := func(subject, source string) probe {
		return probe{subject, func() error {
			blocks, err := blockapi.Fit(nil, mdx.Import([]byte(source)))
			if err != nil {
				return err
			}
			return t.createAndCompare(blocks)
		}}
	}
	return []probe{
		creating("paragraph", "Plain, 中文 and 😀.\n\nCentred. {color=\"#EEEEEE\" align=\"center\"}\n\n<p />"),
		creating("text styles", "**b** *i* ~~s~~ <u>u</u> `c` [l](https://example.com/) <span color=\"#FF0000\" background=\"#FFFF00\">x</span>"),
		creating("mentions", `<mention entry="`+t.page.ID+`" /> <mention date="2026-03-01" time="09:30:00" />`),
		creating("headings", "# 1\n\n## 2\n\n### 3\n\n#### 4\n\n##### 5"),
		creating("lists", "- a\n  1. b\n  2. c"),
		creating("tasks", "- [x] done\n- [ ] due {due=\"2026-03-01\" time=\"09:30:00\"}"),
		creating("code", "```go\nif a {\n\tb()\n}\n```\n\n```\nno language\n```"),
		creating("diagrams", "```mermaid\ngraph LR; a --- b\n```\n\n```plantuml\n@startuml\na -> b\n@enduml\n```"),
		creating("divider", "a\n\n---\n\nb"),
		creating("callout", "<callout>\n    a\n</callout>"),
		creating("toggle", "<details>\n    <summary>a</summary>\n\n    b\n</details>"),
		creating("columns", "<columns>\n<column>\na\n</column>\n<column>\nb\n</column>\n</columns>"),
		creating("table", "| a | b |\n| --- | ---: |\n| c | |"),
		creating("merged cells", `<table><tr><td colspan="2">a</td><td></td></tr><tr><td>b</td><td>c</td></tr></table>`),
		creating("20 in a call", strings.Repeat("a\n\n", lexiang.MaxBatch)),
		{"read a block", t.readPart},
		{"create first", t.createFirst},
		{"update text", t.updating("a", "**b** c", t.client.UpdateBlocks)},
		{"update style", t.updating("a", `a {align="right"}`, t.client.RestyleBlocks)},
		{"update task", t.updating("- [ ] a", "- [x] b", t.client.UpdateBlocks)},
		{"move blocks", t.moveBlocks},
		{"move first", t.moveFirst},
		{"delete blocks", t.deleteBlocks},
		{"image", func() error { return t.embedFile(mdx.Image, "dot.png", picture()) }},
		{"file in page", func() error { return t.embedFile(mdx.Attachment, "note.txt", []byte("a note\n")) }},
		{"quote", t.appendQuote},
		{"schema", t.sendOddColor},
	}
}

func find(page []*mdx.Block, id string) *mdx.Block {
	for b := range mdx.All(page) {
		if b.ID == id {
			return b
		}
	}
	return nil
}

// awaitPage reads the scratch page until it is as shows says.
func (t *trial) awaitPage(problem string, shows func(page []*mdx.Block) bool) (page []*mdx.Block, err error) {
	err = t.await(func() (err error) {
		page, err = t.Backend.Blocks(t.ctx, t.page.ID)
		return unless(err == nil && shows(page), problem, err)
	})
	return page, err
}

// create adds blocks at the end of the page, and returns them as they read back.
func (t *trial) create(blocks []*mdx.Block) (stored []*mdx.Block, err error) {
	sent, err := t.client.CreateBlocks(t.ctx, t.page.ID, "", lexiang.AtEnd, blocks)
	if err != nil {
		return nil, err
	}
	page, err := t.awaitPage("the page does not end with the blocks that block_id_relation names", func(page []*mdx.Block) bool {
		return len(page) >= len(sent) && slices.EqualFunc(page[len(page)-len(sent):], sent, sameID)
	})
	if err != nil {
		return nil, err
	}
	return page[len(page)-len(sent):], nil
}

func sameID(a, b *mdx.Block) bool { return a.ID == b.ID }

func (t *trial) createAndCompare(blocks []*mdx.Block) error {
	stored, err := t.create(blocks)
	if err != nil {
		return err
	}
	return t.compare(blocks, stored)
}

// compare names what the server has changed or added, and quotes no text.
func (t *trial) compare(sent, stored []*mdx.Block) error {
	ours, theirs := slices.Collect(mdx.All(sent)), slices.Collect(mdx.All(stored))
	if len(ours) != len(theirs) {
		return fmt.Errorf("%d blocks were sent, and %d read back", len(ours), len(theirs))
	}
	changes := map[string]bool{}
	for i, b := range ours {
		if b.Type != theirs[i].Type || len(b.Children) != len(theirs[i].Children) {
			return fmt.Errorf("a %s block reads back with another type, or other children", b.Type)
		}
		if !mdx.Equal([]*mdx.Block{{Type: mdx.Paragraph, Text: b.Text}}, []*mdx.Block{{Type: mdx.Paragraph, Text: theirs[i].Text}}) {
			return fmt.Errorf("a %s block reads back with other text, or other styles in it", b.Type)
		}
		was, is := fieldsOf(b), fieldsOf(theirs[i])
		for name, value := range is {
			if old, wasSent := was[name]; !wasSent {
				changes["fills in "+name+quotable(name, value)] = true
			} else if old != value {
				changes["changes "+name+quotable(name, value)] = true
			}
		}
		for name := range was {
			if _, kept := is[name]; !kept {
				changes["drops "+name] = true
			}
		}
	}
	maps.DeleteFunc(changes, func(change string, _ bool) bool { return t.reported[change] })
	maps.Copy(t.reported, changes)
	if len(changes) == 0 {
		return nil
	}
	return difference(strings.Join(slices.Sorted(maps.Keys(changes)), "; "))
}

// fieldsOf has a block's payload, without its text, as JSON values by their dotted names.
func fieldsOf(b *mdx.Block) map[string]string {
	fields := map[string]string{}
	var add func(name string, value json.RawMessage)
	add = func(name string, value json.RawMessage) {
		var members map[string]json.RawMessage
		if json.Unmarshal(value, &members) != nil {
			fields[name] = string(value)
		}
		for member, value := range members {
			add(name+"."+member, value)
		}
	}
	bare := *b
	bare.Text, bare.FileID, bare.SessionID = nil, "", ""
	add(string(b.Type), blockapi.MarshalPayload(&bare))
	return fields
}

// quotable gives a value that is a number or a short word. Anything else could be a person's id or a signed address.
func quotable(name, value string) string {
	if strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_by") || !regexp.MustCompile(`^"?[\w#.:-]{1,12}"?$`).MatchString(value) {
		return ""
	}
	return " as " + strings.Trim(value, `"`)
}

func (t *trial) paragraphs(count int) ([]*mdx.Block, error) {
	var blocks []*mdx.Block
	for i := range count {
		blocks = append(blocks, &mdx.Block{Type: mdx.Paragraph, Text: mdx.Plain(strconv.Itoa(i))})
	}
	return t.create(blocks)
}

// readPart reads less than the page, as a push does just before it changes a block.
func (t *trial) readPart() error {
	made, err := t.create(mdx.Import([]byte("- a\n  - b\n    - c")))
	if err != nil {
		return err
	}
	item := made[0]
	alone, err := t.Backend.Block(t.ctx, t.page.ID, item.ID)
	if err != nil {
		return err
	}
	alone.Children, err = t.Backend.BlocksUnder(t.ctx, t.page.ID, item.ID)
	return unless(mdx.Equal([]*mdx.Block{alone}, made), "a block, or what is below it, reads differently by itself than in the page", err)
}

func (t *trial) createFirst() error {
	made, err := t.client.CreateBlocks(t.ctx, t.page.ID, "", lexiang.AtStart, mdx.Import([]byte("first")))
	if err == nil {
		_, err = t.awaitPage("index 0 does not put a block first", startsWith(made[0]))
	}
	return err
}

func startsWith(first *mdx.Block) func([]*mdx.Block) bool {
	return func(page []*mdx.Block) bool { return len(page) > 0 && page[0].ID == first.ID }
}

func (t *trial) updating(from, to string, update func(context.Context, string, []*mdx.Block) error) func() error {
	return func() error {
		made, err := t.create(mdx.Import([]byte(from)))
		if err != nil {
			return err
		}
		wanted := mdx.Import([]byte(to))
		wanted[0].ID = made[0].ID
		if err := update(t.ctx, t.page.ID, wanted); err != nil {
			return err
		}
		_, err = t.awaitPage("the server reports success, but the block does not read as it was sent", func(page []*mdx.Block) bool {
			b := find(page, made[0].ID)
			return b != nil && mdx.Equal([]*mdx.Block{b}, wanted)
		})
		return err
	}
}

func (t *trial) moveBlocks() error {
	made, err := t.paragraphs(3)
	if err != nil {
		return err
	}
	a, b, c := made[0].ID, made[1].ID, made[2].ID
	if err := t.client.MoveBlocks(t.ctx, t.page.ID, t.page.Target, c, []string{a}); err != nil {
		return err
	}
	if err := t.client.MoveBlocks(t.ctx, t.page.ID, c, "", []string{b}); err != nil {
		return err
	}
	_, err = t.awaitPage("the server reports success, but the blocks are not where they were sent", func(page []*mdx.Block) bool {
		end := slices.Collect(mdx.All(page[max(len(page)-2, 0):]))
		return slices.EqualFunc(end, []string{c, b, a}, func(b *mdx.Block, id string) bool { return b.ID == id })
	})
	return err
}

// moveFirst calls the tool itself, since the client hides where a move with no position ends.
func (t *trial) moveFirst() error {
	made, err := t.paragraphs(2)
	if err != nil {
		return err
	}
	moved := made[0]
	_, err = t.client.Call(t.ctx, "block_move_blocks", lexiang.Args{"entry_id": t.page.ID, "parent_block_id": t.page.Target, "block_ids": []string{moved.ID}})
	if err != nil {
		return err
	}
	page, err := t.awaitPage("a block that is moved with no position goes neither first nor last", func(page []*mdx.Block) bool {
		return startsWith(moved)(page) || len(page) > 0 && page[len(page)-1].ID == moved.ID
	})
	if err == nil && !startsWith(moved)(page) {
		return difference("a block that is moved with no position goes last; lx moves it again")
	}
	return err
}

func (t *trial) deleteBlocks() error {
	made, err := t.create(mdx.Import([]byte("- goes\n  - with it\n- stays\n  - goes")))
	if err != nil {
		return err
	}
	if len(made) != 2 || len(made[0].Children) != 1 || len(made[1].Children) != 1 {
		return errors.New("the list to delete from does not read back as it was sent")
	}
	err = t.client.DeleteBlocks(t.ctx, t.page.ID, "", []string{made[0].ID})
	if err == nil {
		err = t.client.DeleteBlocks(t.ctx, t.page.ID, made[1].ID, []string{made[1].Children[0].ID})
	}
	if err != nil {
		return err
	}
	_, err = t.awaitPage("the server reports success, but has not deleted just those blocks", func(page []*mdx.Block) bool {
		stays := find(page, made[1].ID)
		return stays != nil && len(stays.Children) == 0 && find(page, made[0].ID) == nil && find(page, made[0].Children[0].ID) == nil
	})
	return err
}

func picture() []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 8, 8))) // A buffer takes any picture that has pixels.
	return encoded.Bytes()
}

// embedFile does what a push does to copy a file into a page.
func (t *trial) embedFile(kind mdx.Type, name string, content []byte) error {
	session, err := t.client.UploadToPage(t.ctx, t.page.ID, name, content)
	if err != nil {
		return err
	}
	sent := []*mdx.Block{{Type: kind, Text: mdx.Plain(name), Attrs: mdx.Attrs{SessionID: session}}}
	stored, err := t.create(sent)
	if err != nil {
		return err
	}
	if stored[0].FileID == "" {
		return errors.New("the block reads back with no file_id")
	}
	if err := t.download(stored[0].FileID, content); err != nil {
		return err
	}
	return t.compare(sent, stored)
}

const quoteSource = "> quoted\n"

func isQuote(b *mdx.Block) bool { return b.Type == mdx.Quote && len(b.Children) > 0 }

func (t *trial) appendQuote() error {
	err := t.client.AppendMarkdown(t.ctx, t.page.ID, quoteSource)
	if errors.Is(err, errors.ErrUnsupported) {
		return difference("the server has no tool that imports into a page, so a push cannot add a quote to one")
	}
	if err == nil {
		_, err = t.awaitPage("an imported quote does not come at the end of the page, as a quote block with children", func(page []*mdx.Block) bool {
			return len(page) > 1 && isQuote(page[len(page)-1])
		})
	}
	return err
}

// sendOddColor learns whether the block schema is enforced. lx keeps to it either way.
func (t *trial) sendOddColor() error {
	_, err := t.client.CreateBlocks(t.ctx, t.page.ID, "", lexiang.AtEnd, []*mdx.Block{{Type: mdx.Paragraph, Attrs: mdx.Attrs{Color: "red"}}})
	if failure, ok := errors.AsType[*lexiang.Error](err); ok && failure.Kind == lexiang.Rejected {
		return remark("is enforced: a colour's name is refused")
	}
	if err == nil {
		return remark("is not enforced: a colour's name is taken")
	}
	return err
}
