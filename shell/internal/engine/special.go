package engine

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"lx/shell/internal/layout"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

func number(n int) *vars.Variable { return vars.Text(strconv.Itoa(n)) }

// Special returns a parameter that the shell computes.
func (p *process) Special(name string) *vars.Variable {
	switch {
	case name == "" || name[0] >= 'a': // most names are lower case, and no special one is
		return nil
	case '0' <= name[0] && name[0] <= '9':
		return p.positional(atoi(name))
	}
	switch name {
	case "?":
		return number(p.status)
	case "#":
		return number(len(p.params))
	case "@", "*":
		return vars.List(p.params)
	case "$":
		return number(p.shellPID)
	case "!":
		if p.lastJob != 0 {
			return number(p.lastJob)
		}
	case "-":
		return vars.Text(p.optionLetters())
	case "_":
		return vars.Text(p.lastArg)
	}
	return p.computed(name)
}

func (p *process) positional(n int) *vars.Variable {
	switch {
	case n == 0:
		return vars.Text(p.name)
	case n <= len(p.params):
		return vars.Text(p.params[n-1])
	}
	return nil
}

func (p *process) computed(name string) *vars.Variable {
	switch name {
	case "BASHPID":
		return number(p.pid)
	case "BASH_COMMAND":
		return vars.Text(layout.Head(p.command))
	case "BASH_LINENO":
		return vars.List(p.callStack(func(f frame) string { return strconv.Itoa(f.callLine) }))
	case "BASH_SOURCE":
		return vars.List(p.callStack(func(f frame) string { return f.source }))
	case "BASH_SUBSHELL":
		return number(p.subshells)
	case "BASH_VERSINFO":
		return vars.List(strings.Fields("5 2 15 1 release x86_64-pc-linux-gnu"))
	case "BASHOPTS":
		return vars.Text(strings.Join(p.optionsOn(shoptOptions), ":"))
	case "SHELLOPTS":
		return vars.Text(strings.Join(p.optionsOn(setOptions), ":"))
	case "DIRSTACK":
		return vars.List(p.directories())
	case "EPOCHREALTIME":
		return vars.Text(strconv.FormatFloat(float64(time.Now().UnixMicro())/1e6, 'f', 6, 64))
	case "EPOCHSECONDS":
		return number(int(time.Now().Unix()))
	case "FUNCNAME":
		if p.inFunction() {
			return vars.List(p.callStack(func(f frame) string { return f.name }))
		}
	case "LINENO":
		return number(p.line())
	case "PIPESTATUS":
		return p.pipeStatuses()
	case "RANDOM":
		return number(p.random.next())
	case "SRANDOM":
		return number(int(rand.Uint32()))
	case "SECONDS":
		return number(int(time.Since(p.started) / time.Second))
	}
	return nil
}

func (p *process) pipeStatuses() *vars.Variable {
	if p.pipeStatus == nil {
		return vars.List([]string{strconv.Itoa(p.commandStatus)})
	}
	statuses := make([]string, len(p.pipeStatus))
	for i, status := range p.pipeStatus {
		statuses[i] = strconv.Itoa(status)
	}
	return vars.List(statuses)
}

// Assigned gives effect to the variables that do more than hold a value.
func (p *process) Assigned(name, value string) error {
	switch name {
	case "RANDOM":
		p.random = generator{rand.New(rand.NewPCG(uint64(atoi(value)), 0))}
	case "SECONDS":
		p.started = time.Now().Add(-time.Duration(atoi(value)) * time.Second)
	case "OPTIND":
		p.getoptsOffset = 0
	case "GLOBIGNORE":
		if value != "" {
			return &word.FatalError{Message: "GLOBIGNORE is not supported; use shopt -s extglob and !(pattern)"}
		}
	}
	return nil
}

// generator is the source of RANDOM. Once seeded it repeats itself, though not with bash's numbers.
type generator struct{ seeded *rand.Rand }

func (g *generator) next() int {
	const limit = 32768
	if g.seeded == nil {
		return rand.IntN(limit)
	}
	return g.seeded.IntN(limit)
}
