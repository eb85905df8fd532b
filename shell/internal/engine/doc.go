// Package engine runs scripts. It drives mvdan/sh's interpreter, and provides
// the builtins, redirections, subshells and jobs.
//
// A [Machine] is a session. Each call of [Machine.Run] is a run, which has its
// own limits and background jobs. A process is the main shell or a subshell: a
// goroutine with its own variables and descriptors, never a process of the host.
//
// A script takes this path, one line at a time:
//
//  1. Package fix parses it, and replaces each command with a call of a numbered step (script.go).
//  2. The interpreter runs the lists and conditions, and calls back for each step (interpreter.go).
//  3. The step runs (step.go). A simple command expands its words with package word,
//     makes its redirections, and calls a function, a builtin or a program (simple.go).
//
// A step leaves its exit status in process.status. break, continue, return and
// exit set process.unwinding, and every step is then skipped until the loop,
// function or shell that they leave clears it.
package engine
