package main

import (
	"testing"

	"lx/internal/dev/chattest"
)

func TestAskAtThePrompt(t *testing.T) {
	a := newAsker(t, "anthropic")
	const page = "handbook/Policies/Leave.mdx"
	term := onTerminal(t, a.home, append(a.env, noColor...), "sh", "--demo", "--write", "push")
	term.prompted("sed -i s/five/seven/ "+page+"; git push\r", "[y/N] ")
	term.send("y\r", "lx:/kb$ ")

	a.model.Script(chattest.Run("grep unused "+page+"; echo x > new.mdx # \x1b]0;title\a"), says("Seven\x1b[2J\x1b[8m days."))
	term.send("ask what's the (real) limit of $HOME | *?\r", "$ grep unused", "^[]0;title", "Seven^[[2J^[[8m days.")
	first := a.model.Requests()[1]
	holds(t, first.Questions[0], "what's the (real) limit of $HOME | *?")
	holds(t, first.Results[0], "seven unused", "Read-only")

	term.prompted("edit "+page+" seven eight; cd handbook\r", "(1 draft)$ ")
	a.model.Script(chattest.Run("echo Hello. >> handbook/Welcome.mdx; git push; vim handbook/Welcome.mdx"), says("Done."))
	term.send("ask --write draft \"add a greeting\"\r", "Done.", "{+Hello.↵+}", "(2 drafts)$ ")
	second := a.model.Requests()[1]
	holds(t, second.Questions[1], "[-seven-]{+eight+}", "/kb/handbook", "\nadd a greeting")
	holds(t, second.Results[1], "--write push", "vim: command not found")

	a.model.Script(chattest.Reply{Text: "Thinking", Hang: true})
	term.send("ask --new again\r", "Thinking")
	term.send(ctrlC, "interrupted")
	term.prompted("echo status$?\r", "status130")
	holds(t, a.model.Requests()[0].Body, "!greeting")

	a.model.Script()
	for _, line := range []string{"echo hi | xargs ask", "f() { ask hi; }; f", "eval ask hi", "true; ask hi"} {
		term.prompted(line+"\r", "a script cannot reach the network")
	}
	if len(a.model.Requests()) > 0 {
		t.Error("a script has asked")
	}
}

func TestAskHeedsAReadOnlyPrompt(t *testing.T) {
	a := newAsker(t, "openai")
	term := onTerminal(t, a.home, append(a.env, "TERM=dumb"), "sh", "--path", a.folder, "--write", "none")
	a.model.Script(says("It's fine."))
	term.send("ask --write draft isn't it?\r", "opened with --write none")
	term.send("ask isn't it?\r", "It's fine.")
	term.send("ask --help\r", "--max-steps")
}
