// Package layout prints a function as bash's declare -f does.
package layout

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/word"
)

// Function returns the definition of a function, with no final newline.
func Function(definition *syntax.FuncDecl) string {
	var p printer
	p.function(definition)
	p.flushDocuments()
	return strings.TrimSuffix(p.String(), "\n")
}

// Command returns a statement or command as bash shows it in BASH_COMMAND and jobs.
func Command(node syntax.Node) string {
	var p printer
	switch node := node.(type) {
	case *syntax.Stmt:
		p.stmt(node)
	case syntax.Command:
		p.command(node)
	}
	return p.String()
}

// Head returns a command as Command does, but a for loop or a case without its body.
func Head(node syntax.Node) string {
	var p printer
	switch clause := node.(type) {
	case *syntax.ForClause:
		p.forHead(clause)
		return p.String()
	case *syntax.CaseClause:
		return "case " + word.Source(clause.Word) + " in "
	}
	return Command(node)
}

// LoopPart returns an expression of for (( )) as the command that the DEBUG trap sees.
func LoopPart(loop *syntax.CStyleLoop, part syntax.ArithmExpr) *syntax.ArithmCmd {
	if part == nil {
		part = &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{ValuePos: loop.Lparen, ValueEnd: loop.Lparen, Value: "1"}}}
	}
	return &syntax.ArithmCmd{Left: part.Pos(), X: part, Right: part.End()}
}

// Arithmetic returns what stands between (( and )), blanks included.
func Arithmetic(cmd *syntax.ArithmCmd) string {
	if cmd.X == nil {
		return " "
	}
	blanks := func(from, to uint) string { return strings.Repeat(" ", int(max(from, to)-from)) }
	return blanks(cmd.Left.Offset()+2, cmd.X.Pos().Offset()) + word.ExpressionText(cmd.X) + blanks(cmd.X.End().Offset(), cmd.Right.Offset())
}

type printer struct {
	strings.Builder
	depth     int
	documents []*syntax.Redirect // whose bodies follow the current line
}

func (p *printer) print(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// node prints what the parser's own printer spells as bash does.
func (p *printer) node(node syntax.Node) { p.print(word.Print(node)) }

func (p *printer) newline() {
	p.flushDocuments()
	p.print("\n", strings.Repeat("    ", p.depth))
}

func (p *printer) flushDocuments() {
	if len(p.documents) == 0 {
		return
	}
	p.print("\n")
	for _, document := range p.documents {
		if document.Hdoc != nil {
			p.documentBody(document.Hdoc)
		}
		p.print(strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(word.Print(document.Word)), "\n")
	}
	p.documents = nil
}

func (p *printer) documentBody(body *syntax.Word) {
	for _, part := range body.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			p.print(lit.Value)
		} else {
			p.node(part)
		}
	}
	if text := p.String(); !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\t") {
		p.print("\n")
	}
}

func (p *printer) function(definition *syntax.FuncDecl) {
	p.print(definition.Name.Value, " () ")
	p.newline()
	p.print("{ ")
	stmts, redirects := []*syntax.Stmt{definition.Body}, []*syntax.Redirect(nil)
	if block, ok := definition.Body.Cmd.(*syntax.Block); ok {
		stmts, redirects = block.Stmts, definition.Body.Redirs
	}
	p.indented(stmts, false)
	p.print("}")
	p.redirects(redirects)
}

// indented prints statements on lines of their own, and starts the line after them.
func (p *printer) indented(stmts []*syntax.Stmt, terminate bool) {
	p.depth++
	if len(stmts) > 0 {
		p.newline()
	} else {
		p.print("\n")
	}
	p.list(stmts, terminate)
	p.depth--
	p.newline()
}

func (p *printer) list(stmts []*syntax.Stmt, terminate bool) {
	for i, stmt := range stmts {
		p.stmt(stmt)
		last := i == len(stmts)-1
		if !stmt.Background && len(p.documents) == 0 && (terminate || !last) {
			p.print(";")
		}
		if stmt.Background && len(p.documents) == 0 && !last {
			p.print(" ")
		} else if !last {
			p.newline()
		}
	}
}

func (p *printer) stmt(stmt *syntax.Stmt) {
	if stmt.Negated {
		p.print("! ")
	}
	if stmt.Cmd != nil {
		p.command(stmt.Cmd)
	}
	p.redirects(stmt.Redirs)
	if stmt.Background {
		p.print(" &")
	}
}

func (p *printer) redirects(redirects []*syntax.Redirect) {
	for _, r := range redirects {
		p.print(" ")
		switch {
		case r.N != nil:
			p.print(r.N.Value)
		case r.Op == syntax.DplOut && strings.Trim(r.Word.Lit(), "0123456789-") == "":
			p.print("1")
		case r.Op == syntax.DplIn:
			p.print("0")
		}
		p.print(r.Op.String())
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			p.documents = append(p.documents, r)
		case syntax.DplIn, syntax.DplOut:
		default:
			p.print(" ")
		}
		p.node(r.Word)
	}
}

func (p *printer) words(words []*syntax.Word, separator string) {
	for i, w := range words {
		if i > 0 {
			p.print(separator)
		}
		p.node(w)
	}
}

func (p *printer) command(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		p.stmt(cmd.X)
		p.print(" ", cmd.Op.String(), " ")
		p.stmt(cmd.Y)
	case *syntax.Block:
		p.print("{ ")
		p.indented(cmd.Stmts, false)
		p.print("}")
	case *syntax.Subshell:
		p.print("( ")
		p.list(cmd.Stmts, false)
		if len(p.documents) > 0 {
			p.newline()
		}
		p.print(" )")
	case *syntax.IfClause:
		p.conditional(cmd)
	case *syntax.WhileClause:
		p.whileLoop(cmd)
	case *syntax.ForClause:
		p.forLoop(cmd)
	case *syntax.CaseClause:
		p.caseClause(cmd)
	case *syntax.FuncDecl:
		p.print("function ")
		p.function(cmd)
	case *syntax.ArithmCmd:
		p.print("((", Arithmetic(cmd), "))")
	case *syntax.CallExpr:
		p.simple(cmd)
	default:
		p.node(cmd)
	}
}

// simple joins the lines of a command that was continued.
func (p *printer) simple(call *syntax.CallExpr) {
	if len(call.Assigns) > 0 {
		p.node(&syntax.CallExpr{Assigns: call.Assigns})
		if len(call.Args) > 0 {
			p.print(" ")
		}
	}
	p.words(call.Args, " ")
}

func (p *printer) condition(keyword string, stmts []*syntax.Stmt, then string) {
	p.print(keyword, " ")
	p.list(stmts, true)
	if len(p.documents) > 0 {
		p.newline()
	}
	p.print(" ", then)
}

func (p *printer) conditional(clause *syntax.IfClause) {
	p.condition("if", clause.Cond, "then")
	p.indented(clause.Then, true)
	if other := clause.Else; other != nil {
		p.print("else")
		if other.ThenPos.IsValid() {
			p.indented([]*syntax.Stmt{{Cmd: other}}, true)
		} else {
			p.indented(other.Then, true)
		}
	}
	p.print("fi")
}

func (p *printer) whileLoop(clause *syntax.WhileClause) {
	keyword := "while"
	if clause.Until {
		keyword = "until"
	}
	p.condition(keyword, clause.Cond, "do")
	p.indented(clause.Do, true)
	p.print("done")
}

func (p *printer) forLoop(clause *syntax.ForClause) {
	p.forHead(clause)
	if _, overWords := clause.Loop.(*syntax.WordIter); overWords {
		p.print(";")
	}
	p.newline()
	p.print("do")
	p.indented(clause.Do, true)
	p.print("done")
}

func (p *printer) forHead(clause *syntax.ForClause) {
	if clause.Select {
		p.print("select ")
	} else {
		p.print("for ")
	}
	switch head := clause.Loop.(type) {
	case *syntax.WordIter:
		p.print(head.Name.Value, " in ")
		if !head.InPos.IsValid() {
			p.print(`"$@"`)
		}
		p.words(head.Items, " ")
	case *syntax.CStyleLoop:
		for i, expression := range []syntax.ArithmExpr{head.Init, head.Cond, head.Post} {
			p.print([...]string{"((", "; ", "; "}[i])
			if expression == nil {
				p.print("1")
			} else {
				p.print(word.ExpressionText(expression))
			}
		}
		p.print("))")
	}
}

func (p *printer) caseClause(clause *syntax.CaseClause) {
	p.print("case ")
	p.node(clause.Word)
	p.print(" in ")
	p.depth++
	for _, item := range clause.Items {
		p.newline()
		p.words(item.Patterns, " | ")
		p.print(")")
		p.indented(item.Stmts, false)
		p.print(item.Op.String())
	}
	p.depth--
	p.newline()
	p.print("esac")
}
