package main

import (
	"context"
	"os"

	"lx/kb"
	"lx/kb/emulator"
	"lx/shell"
	"lx/vfs"
	"time"
)

func main() {
	var backend kb.Backend
	if dir := os.Getenv("FILL"); dir != "" {
		s, err := emulator.New(os.DirFS(dir), emulator.Options{})
		if err != nil { panic(err) }
		backend = s.Backend()
	}
	k := kb.New(backend, kb.Options{MaxAge: 10*time.Hour, CacheDir: func(context.Context) (string, error) { return "/tmp/gt/cache", nil }})
	quota := vfs.NewQuota(shell.DefaultLimits().MaxMemory)
	sh, err := shell.New(shell.Mount("/kb", vfs.NewOverlay(k, quota)), shell.ShareQuota(quota))
	if err != nil { panic(err) }
	st := sh.Run(context.Background(), shell.Script{Text: os.Args[1], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	k.Close()
	os.Exit(st)
}
