package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// contestant does one piece of work, and writes its answer. A nil one is not installed.
type contestant func(answer io.Writer) error

// process is a whole program, run from start to exit with its output in a pipe.
type process struct {
	dir  string
	args []string
	// env is added to ours.
	env []string
}

func program(dir string, args ...string) process { return process{dir: dir, args: args} }

func (p process) run(stdout, stderr io.Writer) error {
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, stdout, stderr
	cmd.Env = append(cmd.Environ(), p.env...)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil // No match, or files that differ.
	}
	return err
}

func (p process) contestant() contestant {
	if _, err := exec.LookPath(p.args[0]); err != nil {
		return nil
	}
	return func(answer io.Writer) error { return p.run(answer, nil) }
}

// sample is one run's time and peak memory.
type sample struct {
	took time.Duration
	// megabytes is 0 where GNU time is not installed.
	megabytes int
}

// withMemory runs p under GNU time, since a child of ours would count our own peak as its own.
func (p process) withMemory() (sample, error) {
	if exec.Command("time", "-f", "%M", "true").Run() == nil {
		p.args = append([]string{"time", "-f", "%M"}, p.args...)
	}
	var stderr strings.Builder
	start := time.Now()
	err := p.run(io.Discard, &stderr)
	kibibytes, notNumber := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(stderr.String(), "Command exited with non-zero status 1\n")))
	if err != nil || notNumber != nil && stderr.Len() > 0 {
		return sample{}, fmt.Errorf("%q failed: %s", p.args, stderr.String())
	}
	return sample{time.Since(start), kibibytes * 1024 / 1e6}, nil
}

// result is a contestant's median time and its answer, as sorted lines. It is zero for one that did not run.
type result struct {
	median time.Duration
	answer []string
}

const maxRounds = 60

// drain reads a pipe in large pieces, so that the reader is never what is timed.
type drain struct{ buffer []byte }

func (drain) Write(p []byte) (int, error) { return len(p), nil }

func (d drain) ReadFrom(r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{d}, struct{ io.Reader }{r}, d.buffer)
}

// race gives the contestants turns, so that a busy moment slows them all.
// The first turn only collects the answer and warms the system's caches.
func (s *setup) race(contestants ...contestant) []result {
	results, times := make([]result, len(contestants)), make([][]time.Duration, len(contestants))
	spent, sink := make([]time.Duration, len(contestants)), drain{make([]byte, 1<<20)}
	for i, run := range contestants {
		var answer bytes.Buffer
		if run != nil && run(&answer) != nil {
			contestants[i] = nil
		}
		results[i].answer = slices.Sorted(strings.Lines(strings.ReplaceAll(answer.String(), "\u00a0", " ")))
	}
	for round := range maxRounds {
		for i, run := range contestants {
			if run == nil || spent[i] > s.budget && (round >= 3 || spent[i] > 5*s.budget) {
				continue
			}
			start := time.Now()
			_ = run(sink) // It worked on its first turn.
			times[i] = append(times[i], time.Since(start))
			spent[i] += time.Since(start)
		}
	}
	for i := range times {
		if slices.Sort(times[i]); len(times[i]) > 0 {
			results[i].median = times[i][len(times[i])/2]
		}
	}
	return results
}

func (r result) String() string {
	switch ms := r.median.Seconds() * 1000; {
	case ms == 0:
		return "-"
	case ms < 1:
		return fmt.Sprintf("%.2f", ms)
	case ms < 100:
		return fmt.Sprintf("%.1f", ms)
	default:
		return fmt.Sprintf("%.0f", ms)
	}
}

func (r result) times(ours result) float64 { return r.median.Seconds() / ours.median.Seconds() }

// against is a peer's time, and how many times faster we are.
func (r result) against(ours result) string {
	switch {
	case r.median == 0 || ours.median == 0:
		return r.String()
	case r.times(ours) >= 20:
		return fmt.Sprintf("%s (%.0fx)", r, r.times(ours))
	}
	return fmt.Sprintf("%s (%.2fx)", r, r.times(ours))
}

// agree counts it as a failure if a peer that ran gave another answer.
func (s *setup) agree(work string, ours result, peers ...result) {
	for _, peer := range peers {
		if peer.median != 0 && !slices.Equal(peer.answer, ours.answer) {
			fmt.Fprintf(os.Stderr, "bench: %s: lx printed %d lines and a peer %d, and they differ\n", work, len(ours.answer), len(peer.answer))
			s.disagreements++
		}
	}
}

func printTable(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n", title)
	printRow(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func code(script string) string { return "`" + strings.ReplaceAll(script, "|", `\|`) + "`" }
