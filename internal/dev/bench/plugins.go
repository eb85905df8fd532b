package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
)

// reportPlugins shows what confinement adds to a program's time. On the host it reads the pages from local disk.
func reportPlugins(s *setup) error {
	if out, err := exec.Command(s.lx, "plugin", "add", "--yes", "/usr/bin/python3", "/usr/bin/tar").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "bench: no table of plugins: %s", out)
		return nil
	}
	defer func() { _ = exec.Command(s.lx, "plugin", "remove", "python3", "tar").Run() }() // Its home is a scratch one.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ways, err := s.openInterfaces(ctx)
	if err != nil {
		return err
	}
	defer ways.close()
	printTable("A plugin, and how much longer it takes than on the host (ms)", "Script", "On the host", "One-shot", "Prompt", "MCP tool", "Library")
	for _, script := range []string{"/usr/bin/python3 -c pass", "/usr/bin/tar cf - . | wc -c >/dev/null"} {
		r := s.race(append([]contestant{native(s.pages, script)}, ways.run(script)...)...)
		row := []string{code(script), r[0].String()}
		for _, ours := range r[1:] {
			row = append(row, fmt.Sprintf("%s (+%s)", ours, result{median: ours.median - r[0].median}))
		}
		printRow(row...)
	}
	return nil
}
