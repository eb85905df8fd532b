package tokenizer

import (
	"bytes"
	"iter"
	"maps"
	"slices"
)

// trie maps texts to numbers. Its nodes are numbered level by level, so that the
// children of each are a run. Stored, it is for each node the u32 number of its
// first child and the u32 of its value plus one, and then each node's last byte.
type trie struct{ nodes, labels []byte }

const (
	nodeSize = 8
	root     = 0
	noNode   = -1
)

func buildTrie(values map[string]int) []byte {
	// A span is the keys below one node. They agree in their first depth bytes.
	type span struct {
		keys  []string
		depth int
	}
	var nodes []byte
	labels := []byte{0}
	for queue := []span{{slices.Sorted(maps.Keys(values)), 0}}; len(queue) > 0; queue = queue[1:] {
		keys, depth, value := queue[0].keys, queue[0].depth, 0
		if len(keys) > 0 && len(keys[0]) == depth {
			value, keys = values[keys[0]]+1, keys[1:]
		}
		nodes = le.AppendUint32(le.AppendUint32(nodes, uint32(len(labels))), uint32(value))
		for len(keys) > 0 {
			end := 1
			for end < len(keys) && keys[end][depth] == keys[0][depth] {
				end++
			}
			labels = append(labels, keys[0][depth])
			queue = append(queue, span{keys[:end], depth + 1})
			keys = keys[end:]
		}
	}
	return append(nodes, labels...)
}

func openTrie(stored []byte) trie {
	split := len(stored) / (nodeSize + 1) * nodeSize
	return trie{stored[:split], stored[split:]}
}

func (t trie) isEmpty() bool { return len(t.labels) == 1 }

func (t trie) child(node int, label byte) int {
	first, end := int(le.Uint32(t.nodes[node*nodeSize:])), len(t.labels)
	if node+1 < len(t.labels) {
		end = int(le.Uint32(t.nodes[(node+1)*nodeSize:]))
	}
	if i := bytes.IndexByte(t.labels[first:end], label); i >= 0 {
		return first + i
	}
	return noNode
}

// below returns the node of the keys that start with prefix.
func (t trie) below(prefix string) (node int) {
	for i := 0; i < len(prefix) && node != noNode; i++ {
		node = t.child(node, prefix[i])
	}
	return node
}

// prefixes yields the length and value of each key below a node that text starts with, the shortest first.
func (t trie) prefixes(from int, text string) iter.Seq2[int, int] {
	return func(yield func(length, value int) bool) {
		for i, node := 0, from; i < len(text) && node != noNode; i++ {
			if node = t.child(node, text[i]); node == noNode {
				return
			}
			if value := int(le.Uint32(t.nodes[node*nodeSize+4:])); value > 0 && !yield(i+1, value-1) {
				return
			}
		}
	}
}

// longest is the last of prefixes. Its length is 0 if there is none.
func (t trie) longest(from int, text string) (length, value int) {
	for l, v := range t.prefixes(from, text) {
		length, value = l, v
	}
	return length, value
}
