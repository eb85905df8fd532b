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
	// leadsTo is the next node on a path that is being followed backwards.
	leadsTo *node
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
	return slices.SortedFunc(maps.Values(named), func(a, b *node) int { return strings.Compare(a.name, b.name) }), nil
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

// breakLoop walks back from the first node until it meets itself, names the loop, and drops its last edge.
func breakLoop(c *command.Call, nodes []*node) {
	for _, n := range nodes {
		n.leadsTo = nil
	}
	head := nodes[0]
	for i := 1; ; i++ {
		c.Checkpoint()
		n := nodes[i%len(nodes)]
		edge := len(n.successors) - 1
		for edge >= 0 && n.successors[edge] != head {
			edge--
		}
		if edge < 0 {
			continue
		} else if n.leadsTo == nil {
			n.leadsTo, head = head, n
			continue
		}
		head.waitsFor--
		n.successors = slices.Delete(n.successors, edge, edge+1)
		for ; head != n; head = head.leadsTo {
			c.Warnf("%s", head.name)
		}
		c.Warnf("%s", n.name)
		return
	}
}
