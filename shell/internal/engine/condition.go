package engine

import (
	"cmp"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/internal/base/regex"
	"lx/shell/internal/fix"
	"lx/shell/internal/stream"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

// errBadRegex makes [[ ]] end with status 2.
var errBadRegex = errors.New("invalid regular expression")

func (p *process) runTest(step *fix.Test) {
	holds, err := p.evalCondition(step.Expression, "[[ ")
	if errors.Is(err, errBadRegex) {
		p.status = 2
		return
	}
	p.reportArithmetic("[[", err)
	if !p.isUnwinding() {
		p.status = statusOf(holds && err == nil)
	}
}

// evalCondition evaluates an expression. Under set -x, opening starts the trace of each test.
func (p *process) evalCondition(expression syntax.TestExpr, opening string) (bool, error) {
	switch e := expression.(type) {
	case *syntax.Word:
		return p.evalUnary(opening, "-n", e)
	case *syntax.UnaryTest:
		if e.Op != syntax.TsNot {
			return p.evalUnary(opening, e.Op.String(), e.X.(*syntax.Word))
		}
		holds, err := p.evalCondition(e.X, opening+"! ")
		return !holds, err
	}
	e := expression.(*syntax.BinaryTest)
	if e.Op != syntax.AndTest && e.Op != syntax.OrTest {
		return p.compare(opening, e.X.(*syntax.Word), e.Op.String(), e.Y.(*syntax.Word))
	}
	if holds, err := p.evalCondition(e.X, "[[ "); err != nil || holds == (e.Op == syntax.OrTest) {
		return holds, err
	}
	return p.evalCondition(e.Y, "[[ ")
}

func (p *process) evalUnary(opening, operator string, operand *syntax.Word) (bool, error) {
	text, err := p.Text(operand)
	if err != nil {
		return false, err
	}
	if p.options.xtrace {
		p.trace(opening + operator + " " + cmp.Or(text, "''") + " ]]")
	}
	switch operator {
	case "-n":
		return text != "", nil
	case "-z":
		return text == "", nil
	case "-v":
		if name, key, isElement := strings.Cut(text, "["); isElement && key != "@]" && key != "*]" && !strings.Contains(word.Source(operand), key) {
			text = name + `["` + word.EscapeForDoubleQuotes(strings.TrimSuffix(key, "]")) + `"]` // it has been expanded once already
		}
		return p.IsSet(text), nil
	case "-o", "-R", "-t":
		return p.TestState(operator, text), nil
	}
	return p.invoke("test", operator, text) == 0, nil
}

// TestState answers the operators of test that ask about the shell.
func (p *process) TestState(operator, operand string) bool {
	switch operator {
	case "-v":
		return p.IsSet(operand)
	case "-R":
		return p.Vars.Get(operand).Has(vars.Reference)
	case "-t":
		return isDescriptor(operand) && p.fds.Get(atoi(operand)).Is(stream.Terminal)
	}
	return p.isOn(setOptions, operand)
}

func (p *process) compare(opening string, leftWord *syntax.Word, operator string, rightWord *syntax.Word) (bool, error) {
	left, err := p.Text(leftWord)
	if err != nil {
		return false, err
	}
	var right string
	switch operator {
	case "=", "==", "!=":
		right, err = p.Pattern(rightWord)
	case "=~":
		right, err = p.Regex(rightWord)
	default:
		right, err = p.Text(rightWord)
	}
	if err != nil {
		return false, err
	}
	if p.options.xtrace {
		p.trace(opening + cmp.Or(left, "''") + " " + operator + " " + cmp.Or(right, "''") + " ]]")
	}
	switch operator {
	case "=", "==", "!=":
		return p.Matches(left, right) == (operator != "!="), nil
	case "=~":
		return p.matchRegex(left, right)
	case "<":
		return left < right, nil
	case ">":
		return left > right, nil
	case "-nt", "-ot", "-ef":
		return p.invoke("test", left, operator, right) == 0, nil
	}
	return p.compareNumbers(left, operator, right)
}

func (p *process) compareNumbers(leftText, operator, rightText string) (bool, error) {
	left, err := p.Evaluate(leftText)
	if err != nil {
		return false, err
	}
	right, err := p.Evaluate(rightText)
	switch operator {
	case "-eq":
		return left == right, err
	case "-ne":
		return left != right, err
	case "-lt":
		return left < right, err
	case "-le":
		return left <= right, err
	case "-gt":
		return left > right, err
	}
	return left >= right, err
}

type regexKey struct {
	source            string
	ignoreCase, bytes bool
}

// maxRegexes is how many compiled patterns a process keeps.
const maxRegexes = 32

func (p *process) matchRegex(text, source string) (bool, error) {
	key := regexKey{source, p.Options.NoCaseMatch, p.CountsBytes()}
	compiled := p.regexes[key]
	if compiled == nil {
		var err error
		if compiled, err = regex.Compile(source, regex.Options{Syntax: regex.Extended, IgnoreCase: key.ignoreCase, Bytes: key.bytes}); err != nil {
			p.run.note("=~ %s: %v", source, err)
			return false, errBadRegex
		}
		if p.regexes == nil || len(p.regexes) == maxRegexes {
			p.regexes = map[regexKey]*regex.Regexp{}
		}
		p.regexes[key] = compiled
	}
	bounds, err := compiled.SubmatchString(text, 0)
	if err != nil {
		return false, &word.FatalError{Message: err.Error()}
	}
	groups := p.Vars.EditGlobal("BASH_REMATCH")
	groups.Clear(vars.Indexed)
	for i := 0; i < len(bounds); i += 2 {
		groups.SetAt(i/2, text[max(bounds[i], 0):max(bounds[i+1], 0)])
	}
	return bounds != nil, nil
}
