package ignore

import (
	"slices"
	"strings"
)

// Verdict is what rules say about a path.
type Verdict uint8

// The verdicts.
const (
	// Unlisted means that no rule matches.
	Unlisted Verdict = iota
	// Listed means that the last rule to match is a plain one.
	Listed
	// Negated means that the last rule to match begins with "!".
	Negated
)

// Rules is a list of patterns as a .gitignore file has them. The zero value is empty.
type Rules struct{ rules []rule }

type rule struct {
	glob     Glob
	verdict  Verdict
	onlyDirs bool
}

// Add appends one line, which ignores case if fold is set.
func (r *Rules) Add(line string, fold bool) error {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " \t\r\n")
	}
	if line == "" || line[0] == '#' {
		return nil
	}
	added := rule{verdict: Listed}
	if line[0] == '!' {
		line, added.verdict = line[1:], Negated
	}
	line, added.onlyDirs = strings.CutSuffix(line, "/")
	var err error
	if added.glob, err = NewGlob(line, fold); err != nil {
		return err
	}
	for i, parts := range added.glob.choices {
		if !strings.Contains(line, "/") {
			added.glob.choices[i] = slices.Insert(parts, 0, nil)
		} else if line[0] == '/' {
			added.glob.choices[i] = parts[1:]
		}
	}
	r.rules = append(r.rules, added)
	return nil
}

// AddFile appends the lines of an ignore file. As git does, it passes over those that do not parse.
func (r *Rules) AddFile(text []byte, fold bool) {
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		_ = r.Add(line, fold)
	}
}

// Judge matches a path, given relative to the directory that the rules belong to.
func (r *Rules) Judge(name string, isDir bool) Verdict {
	for _, rule := range slices.Backward(r.rules) {
		if (isDir || !rule.onlyDirs) && rule.glob.Match(name) {
			return rule.verdict
		}
	}
	return Unlisted
}
