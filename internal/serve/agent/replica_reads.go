package agent

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// readers are the commands that no argument makes write a file or run another.
var readers = []string{"search", "grep", "rg", "cat", "head", "tail", "ls", "wc"}

// maxReadingScript keeps the server from parsing long scripts, which only a worker may spend itself on.
const maxReadingScript = 1 << 10

// onlyReads reports whether a script is sure to change nothing, in a session that is not customised.
func onlyReads(script string) bool {
	if len(script) > maxReadingScript {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	reads := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			reads = reads && len(node.Args) > 0 && slices.Contains(readers, node.Args[0].Lit())
		case *syntax.Redirect:
			text := script[node.Pos().Offset():node.End().Offset()]
			reads = reads && (text == "2>/dev/null" || text == "2>&1")
		default:
			reads = false
		}
		return reads
	})
	return reads
}

// isCustomised reports whether a snapshot may have a function, an alias or a PATH of its own.
func isCustomised(saved []byte) (bool, error) {
	s, err := decodeSnapshot(saved)
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(string(s.State)) {
		command, _, _ := strings.Cut(line, " ")
		if !slices.Contains([]string{"#", "cd", "declare", "set", "shopt", "umask"}, command) || strings.Contains(line, " PATH") {
			return true, nil
		}
	}
	return false, nil
}
