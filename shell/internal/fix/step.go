package fix

import "mvdan.cc/sh/v3/syntax"

// Step is a place where the interpreter calls back. It is one of the types below.
type Step interface{ Where() *Site }

// Site is where a step stands in the script.
type Site struct {
	Node syntax.Node
	// Tested says that the script examines the status, so set -e and the ERR trap pass over it.
	Tested bool
}

// Where returns s.
func (s *Site) Where() *Site { return s }

type (
	// Command is a simple command. The interpreter passes its arguments, expanded, if they need no correction.
	Command struct {
		Site
		Assigns   []*syntax.Assign
		Words     []*syntax.Word
		Declare   *syntax.DeclClause // in place of arguments
		Redirects []*syntax.Redirect
		IsStage   bool // it is a stage of a pipeline, so set -e looks at the pipeline's status and not at its own
	}
	// Redirected is a compound command with redirections.
	Redirected struct {
		Site
		Redirects []*syntax.Redirect
		Body      syntax.Command
	}
	// Subshell is ( ... ).
	Subshell struct {
		Site
		Body syntax.Command
	}
	// Pipeline is two or more stages.
	Pipeline struct {
		Site
		Stages []Stage
	}
	// Job is a statement followed by &.
	Job struct {
		Site
		Body syntax.Command
	}
	// Timed is the time keyword.
	Timed struct {
		Site
		Body  syntax.Command
		POSIX bool
	}
	// Function defines a function.
	Function struct {
		Site
		Name string
		Body syntax.Command
	}
	// Test is [[ ]].
	Test struct {
		Site
		Expression syntax.TestExpr
	}
	// Arithmetic is (( )) or let.
	Arithmetic struct {
		Site
		Name        string
		Expressions []syntax.ArithmExpr
	}
	// While is a while or until loop.
	While struct {
		Site
		Condition syntax.Command
		Until     bool
		Body      syntax.Command
	}
	// For is a for or select loop over words.
	For struct {
		Site
		Name   string
		Items  []*syntax.Word
		Select bool
		Body   syntax.Command
	}
	// ArithmeticFor is for (( )).
	ArithmeticFor struct {
		Site
		*syntax.CStyleLoop
		Body syntax.Command
	}
	// Case runs the arms whose patterns match Subject.
	Case struct {
		Site
		Subject *syntax.Word
		Arms    []Arm
	}
	// Refusal ends the script where it uses what cannot be made right.
	Refusal struct {
		Site
		Reason string
	}
)

// Arm is one branch of a Case.
type Arm struct {
	*syntax.CaseItem
	Body syntax.Command
}

// Stage is one command of a pipeline.
type Stage struct {
	Body         syntax.Command
	Simple       syntax.Node // the command as written, if it is a simple one
	MergesErrors bool        // it is followed by |&
}
