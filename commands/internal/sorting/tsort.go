package sorting

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

var tsortCommand = command.Command{
	Name: "tsort", Usage: "[FILE]", Summary: "order words so that the first of each pair comes before the second",
	New: func() command.Program { return command.Func(tsort) },
}

type node struct {
	name       string
	waitsFor   int
	successors []*node
	// follows is one of the nodes that it waits for, while a loop is being looked for.
	follows *node
	queued  bool
}

func tsort(_ context.Context, c *command.Call) error {
	return filter.Sole(c, func(in *command.Input) error {
		nodes, err := readGraph(c, in)
		for len(nodes) > 0 {
			printReady(c.Out, nodes)
			if nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n.queued }); len(nodes) > 0 {
				c.Failf("%s: input contains a loop:", in.Name)
				breakLoop(c, nodes)
			}
		}
		return err
	})
}

// readGraph returns the nodes in order of name.
func readGraph(c *command.Call, in *command.Input) ([]*node, error) {
	const nodeCost, edgeCost = 128, 16
	named := map[string]*node{}
	var first *node
	for line := range in.Lines('\n') {
		for word := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' }) {
			n := named[string(word)]
			if n == nil {
				c.Reserve(nodeCost + len(word))
				n = &node{name: string(word)}
				named[n.name] = n
			}
			if first == nil {
				first = n
				continue
			} else if first != n {
				c.Reserve(edgeCost)
				first.successors = append(first.successors, n)
				n.waitsFor++
			}
			first = nil
		}
	}
	if first != nil {
		return nil, fmt.Errorf("%s: input contains an odd number of tokens", in.Name)
	}
	return slices.SortedFunc(maps.Values(named), byName), nil
}

func printReady(out *command.Output, nodes []*node) {
	queue := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.waitsFor > 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		queue[0].queued = true
		out.Println(queue[0].name)
		for _, next := range slices.Backward(queue[0].successors) {
			if next.waitsFor--; next.waitsFor == 0 {
				queue = append(queue, next)
			}
		}
	}
}

// breakLoop reports a loop among nodes that all wait for another, and drops one of its pairs.
func breakLoop(c *command.Call, nodes []*node) {
	c.Checkpoint()
	for _, n := range nodes {
		for _, next := range n.successors {
			next.follows = n
		}
	}
	// Going back as many steps as there are nodes must end inside a loop.
	start := nodes[0]
	for range nodes {
		start = start.follows
	}
	loop := []*node{start}
	for n := start.follows; n != start; n = n.follows {
		loop = append(loop, n)
	}
	slices.Reverse(loop)
	first := slices.MinFunc(loop, byName)
	at := slices.Index(loop, first)
	for _, n := range slices.Concat(loop[at:], loop[:at]) {
		c.Warnf("%s", n.name)
	}
	last := first.follows
	pair := slices.Index(last.successors, first)
	last.successors = slices.Delete(last.successors, pair, pair+1)
	first.waitsFor--
}

func byName(a, b *node) int { return strings.Compare(a.name, b.name) }
