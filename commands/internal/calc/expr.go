package calc

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/internal/base/regex"
)

var exprCommand = command.Command{
	Name: "expr", Usage: "EXPRESSION", Summary: "print the value of an expression",
	Details: "From loosest to tightest: |, &, < <= = != >= >, + -, * / %, and STRING : REGEX.\n" +
		"Also match STRING REGEX, substr STRING POS LENGTH, index STRING CHARS, length STRING, + TOKEN and ( ).\n" +
		"The status is 1 if the value is empty or 0.",
	Failure: 2, Parsing: command.OwnGrammar, New: func() command.Program { return command.Func(expr) },
}

// evaluation computes as it reads, and keeps the first error.
type evaluation struct {
	args          []string
	next, nesting int
	// skipping is set in the operand of | or & that does not count.
	skipping bool
	err      error
}

func expr(_ context.Context, c *command.Call) error {
	e := evaluation{args: c.Args}
	if e.accept("--"); e.next == len(e.args) {
		return command.Usagef("missing operand")
	}
	result := e.binary(0)
	if e.next < len(e.args) {
		e.fail("syntax error: unexpected argument %s", filter.Quote(e.args[e.next]))
	}
	if e.err != nil {
		return e.err
	}
	if c.Out.Println(result); isNull(result) {
		c.Status = 1
	}
	return nil
}

func (e *evaluation) fail(format string, args ...any) string {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
	e.next = len(e.args)
	return ""
}

func (e *evaluation) accept(words ...string) bool {
	found := e.next < len(e.args) && slices.Contains(words, e.args[e.next])
	if found {
		e.next++
	}
	return found
}

func isNull(s string) bool { return s != "-" && strings.Trim(strings.TrimPrefix(s, "-"), "0") == "" }

func integer(s string) (*big.Int, bool) {
	n, ok := new(big.Int).SetString(s, 10)
	return n, ok && s[0] != '+'
}

var exprLevels = [...][]string{{"|"}, {"&"}, {"<", "<=", "=", "==", "!=", ">=", ">"}, {"+", "-"}, {"*", "/", "%"}, {":"}}

func (e *evaluation) binary(level int) string {
	if level == len(exprLevels) {
		return e.operand()
	}
	left := e.binary(level + 1)
	for e.accept(exprLevels[level]...) {
		operator, skipping := e.args[e.next-1], e.skipping
		e.skipping = skipping || operator == "|" && !isNull(left) || operator == "&" && isNull(left)
		right := e.binary(level + 1)
		if e.skipping = skipping; !skipping {
			left = e.apply(left, operator, right)
		}
	}
	return left
}

func (e *evaluation) apply(left, operator, right string) string {
	a, aIsInteger := integer(left)
	b, bIsInteger := integer(right)
	switch {
	case operator == "|" && !isNull(left), operator == "&" && !isNull(left) && !isNull(right):
		return left
	case operator == "|" && !isNull(right):
		return right
	case operator == "|" || operator == "&":
		return "0"
	case operator == ":":
		return e.match(left, right)
	case isComparison(operator):
		order := strings.Compare(left, right)
		if aIsInteger && bIsInteger {
			order = a.Cmp(b)
		}
		return truth(holds(operator, order)).String()
	case !aIsInteger || !bIsInteger:
		return e.fail("non-integer argument")
	case b.Sign() == 0 && (operator == "/" || operator == "%"):
		return e.fail("division by zero")
	}
	return map[string]func(x, y *big.Int) *big.Int{"+": a.Add, "-": a.Sub, "*": a.Mul, "/": a.Quo, "%": a.Rem}[operator](a, b).String()
}

func isComparison(operator string) bool { return strings.ContainsAny(operator, "<=>") }

// holds reports whether a comparison accepts the order -1, 0 or 1.
func holds(operator string, order int) bool {
	if operator == "!=" {
		return order != 0
	}
	return strings.IndexByte(operator, "<=>"[order+1]) >= 0
}

func (e *evaluation) match(subject, pattern string) string {
	if e.skipping {
		return ""
	}
	re, err := regex.Compile(pattern, regex.Options{Syntax: regex.Basic})
	var groups []int
	if err == nil {
		groups, err = re.SubmatchString(subject, 0)
	}
	switch matched := groups != nil && groups[0] == 0; {
	case err != nil:
		return e.fail("%w", err)
	case re.Groups() > 0 && matched && groups[2] >= 0:
		return subject[groups[2]:groups[3]]
	case re.Groups() > 0:
		return ""
	case matched:
		return characterCount(subject[:groups[1]])
	}
	return "0"
}

func characterCount(s string) string { return strconv.Itoa(utf8.RuneCountInString(s)) }

func (e *evaluation) operand() string {
	e.nesting++
	defer func() { e.nesting-- }()
	switch {
	case e.nesting > maxNesting:
		return e.fail("nesting limit exceeded")
	case e.accept("+"):
	case e.accept("length"):
		return characterCount(e.operand())
	case e.accept("match"):
		return e.match(e.operand(), e.operand())
	case e.accept("index"):
		s := e.operand()
		if i := strings.IndexAny(s, e.operand()); i >= 0 {
			return characterCount(s[:i+1])
		}
		return "0"
	case e.accept("substr"):
		return substring(e.operand(), e.operand(), e.operand())
	case e.accept(")"):
		return e.fail("syntax error: unexpected ')'")
	case e.accept("("):
		inner := e.binary(0)
		if !e.accept(")") {
			e.fail("syntax error: expecting ')' after %s", filter.Quote(e.args[e.next-1]))
		}
		return inner
	}
	if e.next == len(e.args) {
		return e.fail("syntax error: missing argument after %s", filter.Quote(e.args[e.next-1]))
	}
	e.next++
	return e.args[e.next-1]
}

func substring(s, position, length string) string {
	characters := strings.Split(s, "")
	// Past its range, Atoi gives the nearest limit.
	first, _ := strconv.Atoi(position)
	count, _ := strconv.Atoi(length)
	if first < 1 || first > len(characters) || count < 1 {
		return ""
	}
	characters = characters[first-1:]
	return strings.Join(characters[:min(count, len(characters))], "")
}
