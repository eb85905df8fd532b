package push_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lx/internal/dev/mdxtest"
	"lx/internal/edit/push"
	"lx/kb/lexiang/emulator"
	"lx/kb/lexiang/target"
	"lx/kb/merge"
	"lx/mdx"
	"lx/mdx/blockapi"
)

// retype is a colleague's edit of the first block with some text. It reports whether there was one.
func (w *world) retype(page, old, text string) (found bool) {
	w.EditBlocks(page, func(blocks []*mdx.Block) []*mdx.Block {
		for b := range mdx.All(blocks) {
			if b.Text.String() == old && !found {
				b.Text, found = mdx.Plain(text), true
			}
		}
		return blocks
	})
	return found
}

// before has something happen just before the nth call.
func (w *world) before(n int, happen func()) (reached *atomic.Bool) {
	reached = new(atomic.Bool)
	w.hook(func(call emulator.Call) emulator.Fault {
		if call.N == n {
			reached.Store(true)
			happen()
		}
		return emulator.Fault{}
	})
	return reached
}

const (
	table   = "| k | v |\n| --- | --- |\n| a | one |\n| b | two |\n"
	callout = "<callout icon=\"1f4a1\" color=\"#E0F0FF\">\n    one\n\n    two\n</callout>\n"
)

// rebuilds are edits that delete a block which holds the text "one".
var rebuilds = []struct {
	name, base, ours string
	// merged is the page with a colleague's "ONE" too, or empty if that is a conflict.
	merged string
}{
	{"a new row", table, table + "| c | three |\n", strings.Replace(table, "one", "ONE", 1) + "| c | three |\n"},
	{"a new icon", callout, strings.Replace(callout, "1f4a1", "1f600", 1), strings.NewReplacer("one", "ONE", "1f4a1", "1f600").Replace(callout)},
	{"a new type", "one\n\nend\n", "## one!\n\nend\n", ""},
	{"a deletion", "start\n\none\n\nend\n", "new\n\nstart\n\nend\n", ""},
	{"a lone deletion", "start\n\none\n\nend\n", "start\n\nend\n", ""},
	{"a deleted item's child", "- a\n  - one\n- b\n", "- b\n- c\n", ""},
}

func (w *world) expectMergedOrUntouched(page, failed, base, merged string) {
	w.t.Helper()
	if merged != "" {
		w.expect(failed+w.Content(page), merged)
		return
	}
	w.expectIn(failed, "changed on both sides")
	w.expect(w.Content(page), strings.Replace(base, "one", "ONE", 1))
	if changes := w.changes(); len(changes) != 1 || w.repo(w.t.Context()).Unfinished(changes[0]) {
		w.t.Errorf("the drafts are %+v", changes)
	}
}

func TestAColleaguesEditBeforeAnyCallIsKept(t *testing.T) {
	t.Parallel()
	for _, c := range rebuilds {
		t.Run(c.name, func(t *testing.T) {
			for n, more := 1, true; more; n++ {
				w := newWorld(t, emulator.Options{})
				page, edited := w.AddPage(w.root, "P", c.base), false
				w.write("/P.mdx", c.ours)
				reached := w.before(n, func() {
					edited = w.Calls().Tools["block_delete_block_children"] == 0 && w.retype(page, "one", "ONE")
				})
				failed := w.try()
				if more = reached.Load(); edited {
					w.expectMergedOrUntouched(page, failed, c.base, c.merged)
				}
			}
		})
	}
}

func TestARetreatSurvivesACutAtEveryCall(t *testing.T) {
	t.Parallel()
	for _, c := range rebuilds[:4] {
		t.Run(c.name, func(t *testing.T) {
			var reached atomic.Bool
			for n := 1; n == 1 || reached.Load(); n++ {
				for i, after := range []bool{false, true} {
					w := newWorld(t, emulator.Options{})
					page := w.AddPage(w.root, "P", c.base)
					w.write("/P.mdx", c.ours)
					w.cutAt(calling("block_delete_block_children"), false)
					w.retype(page, "one", "ONE")
					w.Configure(func(o *emulator.Options) { o.ReadLag = time.Duration((n+i)%2) * 2 * time.Second })
					reached.Store(false)
					w.cutAt(func(call emulator.Call) bool { return call.N == n && !reached.Swap(true) }, after)
					w.expectMergedOrUntouched(page, w.try(), c.base, c.merged)
				}
			}
		})
	}
}

func TestWhatAColleagueAddsToARebuiltBlockIsKept(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page := w.AddPage(w.root, "P", callout)
	w.replace("/P.mdx", "1f4a1", "1f600")
	w.cutAt(calling("block_delete_block_children"), false)
	w.EditBlocks(page, func(blocks []*mdx.Block) []*mdx.Block {
		for _, b := range blocks {
			if b.Icon == "1f4a1" {
				b.Children = append(b.Children, mdx.Import([]byte("three"))...)
			}
		}
		return blocks
	})
	w.push()
	w.expect(w.Content(page), strings.NewReplacer("1f4a1", "1f600", "two\n", "two\n\n    three\n").Replace(callout))
}

func TestANewBlockThatAColleagueHasMovedStaysThere(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page := w.AddPage(w.root, "P", "# A\n\n# B\n\n# C\n\nold text\n")
	w.write("/P.mdx", "# A\n\nours\n\n# B\n\n# C\n\nnew text\n")
	w.cutAt(calling("block_update_blocks"), false)
	w.EditBlocks(page, func(blocks []*mdx.Block) []*mdx.Block {
		blocks[1], blocks[2] = blocks[2], blocks[1]
		return blocks
	})
	w.try()
	if got := w.Content(page); !strings.HasPrefix(got, "# A\n\n# B\n\nours\n\n# C\n") || strings.Count(got, "ours") != 1 {
		t.Error(got)
	}
}

func TestALongPushOverwritesNoLaterEdit(t *testing.T) {
	t.Parallel()
	for _, size := range []int{60, 2500} { // The larger page is read again block by block.
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, "item %d old\n\n", i)
		}
		w := newWorld(t, emulator.Options{})
		page := w.AddPage(w.root, "P", text.String())
		w.write("/P.mdx", strings.Replace(text.String(), "old", "new", 60))
		w.hook(func(call emulator.Call) emulator.Fault {
			if call.Write {
				w.retype(page, "item 55 old", "item 55 theirs")
			}
			return emulator.Fault{}
		})
		w.expectIn(w.try(), "changed on both sides")
		w.expectIn(w.Content(page), "item 55 theirs")
		w.expect(w.pull(merge.Theirs), "")
		w.push()
		w.expect(w.Content(page)+"\n", strings.Replace(strings.Replace(text.String(), "old", "new", 60), "55 new", "55 theirs", 1))
	}
}

func TestABusyPageHoldsNoPushUp(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page, count := w.AddPage(w.root, "P", "count 0\n\n"+table), 0
	w.write("/P.mdx", "count 0\n\n"+table+"| c | three |\n")
	w.hook(func(emulator.Call) emulator.Fault {
		w.retype(page, fmt.Sprint("count ", count), fmt.Sprint("count ", count+1))
		count++
		return emulator.Fault{}
	})
	w.expect(w.try()+w.Content(page), fmt.Sprintf("count %d\n\n%s| c | three |\n", count, table))
}

func TestAnEditByIDDeletesNothingThatHasChanged(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page := w.AddPage(w.root, "P", "one\n\nend\n")
	live := w.Blocks(page)
	wanted := mdx.Clone(live)
	wanted[0].Type = mdx.Heading1
	w.retype(page, "one", "ONE")
	target := target.New(w.backend(), w.files)
	target.Now, target.Sleep = w.now, w.sleep
	_, err := target.EditBlocks(t.Context(), page, live, wanted, 0)
	w.expectIn(fmt.Sprint(err), "someone has just changed")
	w.expect(w.Content(page), "ONE\n\nend\n")
}

func TestARevisionMadeDuringAnUploadIsMerged(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	id := w.AddFile(w.root, "data.csv", []byte("1\n2\n3\n"))
	entry := must(w.backend().Entry(t.Context(), id))
	w.replace("/data.csv", "1", "ours")
	var revised atomic.Bool
	w.hook(func(call emulator.Call) emulator.Fault {
		if call.Tool == "upload" && !revised.Swap(true) {
			must(w.backend().Client().UploadRevision(t.Context(), entry, "data.csv", []byte("1\n2\ntheirs\n")))
		}
		return emulator.Fault{}
	})
	w.push()
	w.expect(w.Content(id), "ours\n2\ntheirs\n")
}

func wordCounts(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range regexp.MustCompile(`w[0-9]+`).FindAllString(text, -1) {
		counts[word]++
	}
	return counts
}

// addWord is a colleague's edit of one of the given blocks. It reports whether that is still there.
func (w *world) addWord(page, id string) (found bool) {
	w.EditBlocks(page, func(blocks []*mdx.Block) []*mdx.Block {
		for b := range mdx.All(blocks) {
			if b.ID == id {
				b.Text, found = append(b.Text, mdx.Span{Content: " THEIRS"}), true
			}
		}
		return blocks
	})
	return found
}

func TestRandomEditsDuringAPushLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for seed := range seedCount(150) {
		g, dice := mdxtest.New(seed), rand.New(rand.NewPCG(seed, 1))
		w := newWorld(t, emulator.Options{})
		page := w.AddBlocks(w.root, "P", complete(g.Page(6)))
		texts := slices.DeleteFunc(blockapi.Flatten("", w.Blocks(page)), func(b blockapi.Flat) bool { return !b.Type.HasElements() })
		base, ours := w.Content(page), string(mdx.Render(complete(g.Edit(w.Blocks(page), 5))))
		w.write("/P.mdx", ours)
		n, edited := 2+dice.IntN(8), false
		w.hook(func(call emulator.Call) emulator.Fault {
			inTheLastRoundTrip := call.Tool == "block_update_blocks" || call.Tool == "block_delete_block_children"
			if call.N == n && !inTheLastRoundTrip && len(texts) > 0 {
				edited = w.addWord(page, texts[dice.IntN(len(texts))].ID)
			}
			return emulator.Fault{}
		})
		failed := w.ask(push.Request{AcceptLoss: true})
		got, had, wanted := wordCounts(w.Content(page)), wordCounts(base), wordCounts(ours)
		if edited && strings.Count(w.Content(page), "THEIRS") != 1 || failed != "" && (!edited || !strings.Contains(failed, "both sides")) {
			t.Errorf("seed %d: %s%s", seed, failed, w.Content(page))
		}
		if failed == "" && !maps.Equal(got, wanted) {
			t.Errorf("seed %d: got\n%s\nwant\n%s", seed, w.Content(page), ours)
		}
		for word, count := range got {
			if count > max(had[word], wanted[word]) {
				t.Errorf("seed %d: %s is repeated after %s", seed, word, failed)
			}
		}
	}
}

func TestRandomEditsOfALargePageReachTheServer(t *testing.T) {
	t.Parallel()
	ballast := mdx.Import([]byte(strings.Repeat("ballast", 40_000)))
	for seed := range seedCount(20) {
		g, w := mdxtest.New(seed), newWorld(t, emulator.Options{})
		parts := [][]*mdx.Block{complete(g.Page(6)), ballast, complete(g.Page(3))}
		page := w.AddBlocks(w.root, "P", slices.Concat(parts[seed%2:]...))
		live := w.Blocks(page)
		at := slices.IndexFunc(live, func(b *mdx.Block) bool { return strings.HasPrefix(b.Text.String(), "ballastballast") })
		parts = [][]*mdx.Block{live[:at], live[at : at+1], live[at+1:]}
		if edited := 2 * int(seed/2%2); len(parts[edited]) > 0 {
			parts[edited] = complete(g.Edit(parts[edited], 1+int(seed%3)))
		}
		want := string(mdx.Render(slices.Concat(parts...)))
		w.write("/P.mdx", want)
		if failed := w.ask(push.Request{AcceptLoss: true}); failed != "" || w.Content(page) != want {
			t.Errorf("seed %d: %s%s", seed, failed, strings.ReplaceAll(w.Content(page), "ballast", ""))
		}
	}
}

func TestAThrottledWriteLooksAgain(t *testing.T) {
	const base = "start\n\none\n\nend\n"
	for _, ours := range []string{"start\n\nuno\n\nend\n", "start\n\nend\n"} {
		w := newWorld(t, emulator.Options{})
		page := w.AddPage(w.root, "P", base)
		w.write("/P.mdx", ours)
		var refused atomic.Bool
		w.hook(func(call emulator.Call) emulator.Fault {
			if !call.Write || refused.Swap(true) {
				return emulator.Fault{}
			}
			w.retype(page, "one", "ONE")
			return emulator.Fault{Kind: emulator.TooManyCode}
		})
		w.expectMergedOrUntouched(page, w.try(), base, "")
	}
}
