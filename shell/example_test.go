package shell_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spf13/afero"

	"lx/shell"
	"lx/vfs"
)

func Example() {
	pages := vfs.NewMemory(nil)
	if err := afero.WriteFile(pages, "/faq.md", []byte("The timeout is 30 s.\n"), 0o644); err != nil {
		log.Fatal(err)
	}
	sh, err := shell.New(shell.Mount("/kb", pages), shell.Env("WORD", "timeout"))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	sh.Run(ctx, shell.Script{Text: `has() { [[ $(<"$1") == *$WORD* ]]; }`})
	status := sh.Run(ctx, shell.Script{
		Text:   `for page in *.md; do has "$page" && echo "$PWD/$page"; done`,
		Stdout: os.Stdout, Stderr: os.Stderr,
	})
	fmt.Println("status", status)
	// Output:
	// /kb/faq.md
	// status 0
}

func ExampleDir() {
	sh, err := shell.New(shell.Dir("/tmp"))
	if err != nil {
		log.Fatal(err)
	}
	sh.Run(context.Background(), shell.Script{Text: "pwd", Stdout: os.Stdout})
	// Output: /tmp
}
