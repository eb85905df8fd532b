package awk

import (
	"strings"

	"lx/commands/internal/awk/syntax"
	"lx/commands/internal/clock"
)

// specials is the variables that the machine itself reads or sets.
type specials struct {
	nr, fnr, filename, fs, ofs, ors, rs, rt *cell
	subsep, convfmt, ofmt, rstart, rlength  *cell
	errno, argc, argind                     *cell
	argv, procinfo                          *array
}

func (m *machine) global(name string) *cell {
	variable := m.globals[name]
	if variable == nil {
		variable = new(cell)
		m.globals[name] = variable
	}
	return variable
}

func (m *machine) define(name string, v value) *cell {
	variable := m.global(name)
	variable.value = v
	return variable
}

func (m *machine) defineSpecials(operands []string) {
	m.specials = specials{
		nr: m.define("NR", number(0)), fnr: m.define("FNR", number(0)), filename: m.define("FILENAME", text("")),
		fs: m.define("FS", text(" ")), ofs: m.define("OFS", text(" ")),
		rs: m.define("RS", text("\n")), ors: m.define("ORS", text("\n")), rt: m.define("RT", text("")),
		convfmt: m.define("CONVFMT", text(defaultNumberFormat)), ofmt: m.define("OFMT", text(defaultNumberFormat)),
		rstart: m.define("RSTART", number(0)), rlength: m.define("RLENGTH", number(0)),
		subsep: m.define("SUBSEP", text("\x1c")), errno: m.define("ERRNO", text("")),
		argc: m.define("ARGC", number(float64(len(operands)+1))), argind: m.define("ARGIND", number(0)),
		argv: m.arrayIn(m.global("ARGV"), "ARGV"), procinfo: m.arrayIn(m.global("PROCINFO"), "PROCINFO"),
	}
	m.define("IGNORECASE", number(0))
	m.define("FPAT", text("[^[:space:]]+"))
	for i, arg := range append([]string{m.call.Name}, operands...) {
		m.argv.add(key{index: i}).value = input(arg)
	}
	m.element(m.procinfo, textKey("version")).value = text("5.2.1")
	m.element(m.procinfo, textKey("strftime")).value = text(clock.Default)
	m.useFields("FS")
	m.setRecord("")
	m.record.joiner = " "
	m.main.separator = m.recordSeparator()
}

// fillEnvironment makes ENVIRON if the program names it.
func (m *machine) fillEnvironment() {
	if variable := m.globals["ENVIRON"]; variable != nil {
		for name, content := range m.call.Env.All() {
			m.element(m.arrayIn(variable, "ENVIRON"), textKey(name)).value = input(content)
		}
	}
}

// childEnvironment is ENVIRON as it now stands, or nil for the command's own.
func (m *machine) childEnvironment() []string {
	variable := m.globals["ENVIRON"]
	if variable == nil || !variable.isArray() {
		return nil
	}
	pairs := []string{}
	for _, name := range variable.array.keys() {
		pairs = append(pairs, name.String()+"="+m.toText(variable.array.find(name).value))
	}
	return pairs
}

// afterAssigning returns what must follow a change to a global, or nil for an ordinary one.
func (m *machine) afterAssigning(name string) func(*cell) {
	switch name {
	case "NF":
		return func(c *cell) { m.setFieldCount(toInt(c.toNumber())) }
	case "FS", "FPAT", "FIELDWIDTHS":
		return func(*cell) { m.useFields(name) }
	case "RS":
		return func(*cell) {
			m.main.separator = m.recordSeparator()
			m.useFields(m.record.governor)
		}
	case "IGNORECASE":
		return func(c *cell) { m.ignoreCase = c.isTrue() }
	case "OFS":
		return func(c *cell) {
			m.wholeRecord()
			m.record.joiner = m.toText(c.value)
		}
	}
	return nil
}

// assignArgument carries out NAME=VALUE from the command line, and reports whether arg is one.
func (m *machine) assignArgument(arg string) bool {
	name, content, found := strings.Cut(arg, "=")
	if !found || !syntax.IsVariable(name) {
		return false
	}
	v := input(syntax.Unescape(content, m.warn))
	if len(content) > 2 && strings.HasPrefix(content, "@/") && strings.HasSuffix(content, "/") {
		v = value{kind: kindRegex, text: content[2 : len(content)-1]}
	}
	variable := m.scalarIn(m.global(name), name)
	variable.value = v
	if after := m.afterAssigning(name); after != nil {
		after(variable)
	}
	return true
}
