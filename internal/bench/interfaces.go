package main

import (
	"context"
	"io"

	"lx/internal/session"
	"lx/shell"
)

func library(sh *session.Session, script string) contestant {
	return func(answer io.Writer) error {
		sh.Run(context.Background(), shell.Script{Text: script, Stdout: answer})
		return nil
	}
}

func reportInterfaces(s *setup) error {
	sh, err := session.Open(context.Background(), session.Options{Source: s.sourceOptions(), Limits: shell.DefaultLimits()})
	if err != nil {
		return err
	}
	defer sh.Close()
	printTable("One script through each interface (ms)", "Script", "One-shot", "Library")
	for _, script := range []string{"echo hi", rareSearch, "grep -rc the . | wc -l"} {
		r := s.race(s.oneShot(script).contestant(), library(sh, script))
		s.agree(script, r[0], r[1:]...)
		printRow(code(script), r[0].String(), r[1].String())
	}
	return nil
}
