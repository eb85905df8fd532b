// Package syntax parses awk programs, in gawk's dialect, into a tree.
package syntax

// Kind is what a Node is.
type Kind uint8

// The kinds of expression. The comments give the Kids.
const (
	Number     Kind = iota
	String          // Text is the value.
	Regex           // Text is the pattern.
	TypedRegex      // @/Text/
	Variable        // Text is the name.
	Element         // array, subscript
	Field           // index
	Group           // expression
	List            // expressions, as in a[i, j]
	Assign          // target, value; Text is the arithmetic operator, if any
	PreStep         // target; Number is 1 or -1
	PostStep        // target; Number is 1 or -1
	Negate          // operand
	Plus            // operand
	Not             // operand
	Arithmetic      // left, right; Text is the operator
	Compare         // left, right; Text is the operator
	Concat          // parts
	Match           // subject, pattern
	In              // subscript, array
	And             // left, right
	Or              // left, right
	Choice          // condition, then, else
	Builtin         // arguments; Text is the name
	Call            // arguments; Text is the name
	Indirect        // the variable that names the function, then arguments
	Getline         // target or nil, source or nil; Text is "", "<" or "|"
)

// The kinds of statement, other than an expression.
const (
	Block    Kind = iota + Getline + 1 // statements
	Print                              // List, destination or nil; Text is the redirection
	Printf                             // as Print
	If                                 // condition, then, else or nil
	For                                // start, condition, step, each or nil; body
	DoWhile                            // body, condition
	ForIn                              // variable, array, body
	Switch                             // subject, then a label (nil for default) and a Block for each case
	Delete                             // Variable or Element
	Break                              //
	Continue                           //
	Next                               //
	NextFile                           //
	Exit                               // status or nil
	Return                             // value or nil
)

// Node is an expression or a statement.
type Node struct {
	Kind   Kind
	Text   string
	Number float64
	Kids   []*Node
	Line   int
}

// Assignable reports whether n can stand on the left of =.
func (n *Node) Assignable() bool { return n.Kind == Variable || n.Kind == Element || n.Kind == Field }

// Rule is a pattern and its action. Until is the second pattern of a range.
type Rule struct{ Pattern, Until, Action *Node }

// Function is a user's function.
type Function struct {
	Parameters []string
	Body       *Node
	// Depth is how deeply the body nests, which is what a call costs in stack.
	Depth int
}

// Program is a whole script.
type Program struct {
	Begin, End, BeginFile, EndFile []*Node
	Rules                          []Rule
	Functions                      map[string]*Function
}

// arity gives the least and the most arguments of a built-in function.
func arity(name string) (least, most int, isBuiltin bool) {
	const many = 1 << 20
	switch name {
	case "rand", "systime":
		return 0, 0, true
	case "length", "srand", "fflush":
		return 0, 1, true
	case "strftime":
		return 0, 3, true
	case "int", "sqrt", "exp", "log", "sin", "cos", "tolower", "toupper", "system", "strtonum", "compl", "isarray", "typeof":
		return 1, 1, true
	case "close", "mktime":
		return 1, 2, true
	case "asort", "asorti":
		return 1, 3, true
	case "sprintf":
		return 1, many, true
	case "index", "atan2", "lshift", "rshift":
		return 2, 2, true
	case "substr", "sub", "gsub", "match":
		return 2, 3, true
	case "split", "patsplit":
		return 2, 4, true
	case "and", "or", "xor":
		return 2, many, true
	case "gensub":
		return 3, 4, true
	}
	return 0, 0, false
}
