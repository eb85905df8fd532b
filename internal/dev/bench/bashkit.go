package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os/exec"
)

//go:embed warm_bashkit.py
var bashkitDriver string

// runsEach keeps the pipe to the peer's process from being what is timed.
const runsEach = 10

func repeated(run contestant) contestant {
	return func(answer io.Writer) error {
		for range runsEach - 1 {
			if err := run(io.Discard); err != nil {
				return err
			}
		}
		return run(answer)
	}
}

func reportBashkit(s *setup) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sh, err := s.openSession(ctx)
	if err != nil {
		return err
	}
	defer sh.Close()
	widest, _, page, err := s.landmarks()
	if err != nil {
		return err
	}
	peer := driver(exec.CommandContext(ctx, "python3", "-c", bashkitDriver, s.pages, fmt.Sprint(runsEach)))
	printTable(fmt.Sprintf("%d runs of a script, in process (ms)", runsEach), "Script", "lx", "bashkit")
	for _, script := range []string{
		"echo hi", "cat " + page, "ls " + widest, "find . -name '*async*'", rareSearch, "grep -rl 悲观事务 .", "grep -rc the . | wc -l",
		"sed s/the/THE/g " + page + " | sort | uniq -c",
		"for i in {1..200}; do echo $(basename /a/b/p$i.md .md) | tr a-z A-Z; done",
	} {
		r := s.race(repeated(library(sh, script)), peer(script))
		figure := r[1].against(r[0])
		if r[1].median != 0 && len(r[1].answer) != len(r[0].answer) {
			figure = "another answer"
		}
		printRow(code(script), r[0].String(), figure)
	}
	return nil
}
