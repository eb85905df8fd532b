package kb_test

import (
	"context"
	"log"
	"os"
	"testing/fstest"

	"lx/kb"
	"lx/kb/lexiang/emulator"
	"lx/shell"
	"lx/vfs"
)

// For the real service, the back end is lexiang.NewBackend over a lexiang.Client with a token.
func Example() {
	server, err := emulator.New(fstest.MapFS{"ops/Runbook.md": {Data: []byte("The timeout is 30 s.")}}, emulator.Options{})
	if err != nil {
		log.Fatal(err)
	}
	pages := kb.New(server.Backend(), kb.Options{MaxAge: kb.DefaultMaxAge})
	defer pages.Close()
	sh, err := shell.New(shell.Mount("/kb", vfs.NewOverlay(pages, nil)))
	if err != nil {
		log.Fatal(err)
	}
	sh.Run(context.Background(), shell.Script{Text: "sed -i s/30/45/ ops/*.mdx; grep -rn timeout", Stdout: os.Stdout, Stderr: os.Stderr})
	// Output: ops/Runbook.mdx:1:The timeout is 45 s.
}
