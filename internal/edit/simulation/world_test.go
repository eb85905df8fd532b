package simulation

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/emulator"
	"lx/mdx"
	"lx/shell"
	"lx/vfs/draft"
)

const (
	colleague = "colleague"
	// reviewer only reads, and pushes what the writers leave.
	reviewer = "reviewer"
)

var writers = []string{"writer-1", "writer-2", "writer-3"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// world is a server and a machine, on which each writer has a shell of their own over one state directory.
type world struct {
	server *emulator.Server
	maxAge time.Duration

	mu     sync.Mutex
	shells map[string]*session.Session
	story  strings.Builder
}

func (w *world) tell(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(&w.story, format+"\n", args...)
}

func (w *world) shell(who string) *session.Session {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shells[who] == nil {
		w.shells[who] = must(session.Open(context.Background(), session.Options{Limits: shell.DefaultLimits(), Source: source.Options{
			Account: account.Flags{URL: "https://emulator.invalid/mcp", Token: "any"}, Transport: w.server,
			Write: source.WritePush, MaxAge: w.maxAge,
		}}))
	}
	return w.shells[who]
}

// quit ends a writer's process. Their next script starts another.
func (w *world) quit(who string) {
	if s := w.shells[who]; s != nil {
		delete(w.shells, who)
		_ = s.Close() // What it fails to store shows as a lost edit.
	}
}

// run gives a script's output, and whether it succeeded.
func (w *world) run(ctx context.Context, who, script, input string) (output string, ok bool) {
	var stdout, stderr strings.Builder
	status := w.shell(who).Run(draft.WithAuthor(ctx, draft.Author(who)), shell.Script{
		Text: script, Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	})
	if strings.HasPrefix(script, "git") {
		stderr.WriteString(stdout.String())
	}
	w.tell("%s$ %s [%d]\n%s", who, script, status, stderr.String())
	return stdout.String(), status == 0
}

// The ways in which a colleague's client treats the ids of blocks.
const (
	keepsIDs  = iota // as the web editor does
	reusesIDs        // for whatever now stands in a block's place
	renewsIDs        // as an import does
)

// store makes a text the server's page.
func (w *world) store(id string, text page, ids int) {
	w.server.EditBlocks(id, func(olds []*mdx.Block) []*mdx.Block {
		news := must(mdx.Parse([]byte(text.String())))
		if ids == renewsIDs {
			return news
		}
		waiting := map[string][]string{}
		eachIdentity(olds, ids, func(b *mdx.Block, key string) { waiting[key] = append(waiting[key], b.ID) })
		eachIdentity(news, ids, func(b *mdx.Block, key string) {
			if len(waiting[key]) > 0 {
				b.ID, waiting[key] = waiting[key][0], waiting[key][1:]
			}
		})
		return news
	})
}

// eachIdentity gives each block a key: its type and, if ids are kept, the thing that it is a part of.
func eachIdentity(blocks []*mdx.Block, ids int, visit func(*mdx.Block, string)) {
	prefixes := map[mdx.Type]string{mdx.Heading2: "## ", mdx.Bulleted: "- ", mdx.TableCell: "| "}
	inSection, inThing := "", ""
	for _, top := range blocks {
		inThing = inSection
		for b := range mdx.All([]*mdx.Block{top}) {
			text := b.Text.String()
			if b.Type == mdx.TableCell {
				text = b.Children[0].Text.String()
			}
			if start := startsThing.FindStringSubmatch(prefixes[b.Type] + text); start != nil && ids == keepsIDs {
				inThing = start[2]
			}
			if b.Type == mdx.Heading2 {
				inSection = inThing
			}
			field, _, isField := strings.Cut(text, ":")
			if !isField || ids != keepsIDs {
				field = ""
			}
			visit(b, fmt.Sprint(b.Type, " ", inThing, " ", field))
		}
	}
}
