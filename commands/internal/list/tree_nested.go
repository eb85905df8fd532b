package list

import (
	"fmt"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/internal/base/quoting"
)

// nesting is what JSON and XML share: indented lines, and directories that have to be closed.
type nesting struct {
	*tree
	out *command.Output
	// closers holds the text that ends each open directory.
	closers []string
}

func (n *nesting) line(level int, text string) {
	if n.flat {
		n.out.Print(text)
	} else {
		n.out.Println(strings.Repeat("  ", level) + text)
	}
}

// element writes a row, and leaves it open if it has children.
func (n *nesting) element(r *row, opener, closer string) {
	n.closeTo(r.depth)
	if r.opened {
		n.line(r.depth+1, opener)
		n.closers = append(n.closers, closer)
	} else {
		n.line(r.depth+1, opener+closer)
	}
}

func (n *nesting) closeTo(depth int) {
	for level := len(n.closers); level > depth; level-- {
		n.line(level, n.closers[level-1])
	}
	n.closers = n.closers[:depth]
}

func (n *nesting) attributes(r *row) []detail {
	attributes := []detail{{key: "name", value: n.shownName(r)}}
	if r.target != "" {
		attributes = append(attributes, detail{key: "target", value: r.target})
	}
	return append(attributes, n.details(r)...)
}

func (n *nesting) counts(report *tally) (counts []detail) {
	add := func(shown bool, key string, count int64) {
		if shown {
			counts = append(counts, detail{key: key, value: strconv.FormatInt(count, 10), numeric: true})
		}
	}
	add(n.totals, "size", report.bytes)
	add(true, "directories", report.dirs)
	add(!n.dirsOnly, "files", report.files)
	return counts
}

func tagOf(r *row) string {
	if r.DirEntry == nil {
		return "directory"
	}
	return meta.KindOf(r.mode).Tag
}

type jsonTree struct{ nesting }

func newJSONTree(t *tree, out *command.Output) *jsonTree {
	j := &jsonTree{nesting{tree: t, out: out}}
	j.line(0, "[")
	return j
}

func (j *jsonTree) row(r *row) {
	opener, closer := jsonFields(tagOf(r), j.attributes(r)), "}"
	if r.opened {
		opener, closer = opener+`,"contents":[`, "]}"
	} else if r.trouble != "" {
		opener += `,"contents":[{"error": "` + r.trouble + `"}]`
	}
	if !r.last {
		closer += ","
	}
	j.element(r, opener, closer)
}

func jsonFields(kind string, fields []detail) string {
	text := `{"type":"` + kind + `"`
	for _, field := range fields {
		if !field.numeric {
			field.value = `"` + quoting.Respell(field.value, `"\`, escapeJSON) + `"`
		}
		text += `,"` + field.key + `":` + field.value
	}
	return text
}

func escapeJSON(char string) string {
	if i := strings.Index("\"\\\b\f\n\r\t", char); i >= 0 {
		return `\` + `"\bfnrt`[i:i+1]
	}
	return fmt.Sprintf(`\u%04x`, []rune(char)[0])
}

func (j *jsonTree) end(report *tally) {
	if j.closeTo(0); report == nil {
		j.line(0, "")
	} else {
		j.line(0, ",")
		j.line(1, jsonFields("report", j.counts(report))+"}")
	}
	j.out.Println("]")
}

type xmlTree struct{ nesting }

func newXMLTree(t *tree, out *command.Output) *xmlTree {
	x := &xmlTree{nesting{tree: t, out: out}}
	x.line(0, `<?xml version="1.0" encoding="UTF-8"?>`)
	x.line(0, "<tree>")
	return x
}

func (x *xmlTree) row(r *row) {
	opener := "<" + tagOf(r)
	for _, attribute := range x.attributes(r) {
		opener += " " + attribute.key + `="` + quoting.Respell(attribute.value, `<>&"`, escapeXML) + `"`
	}
	if opener += ">"; r.trouble != "" {
		opener += "<error>" + r.trouble + "</error>"
	}
	x.element(r, opener, "</"+tagOf(r)+">")
}

func escapeXML(char string) string {
	if i := strings.Index(`<>&"`, char); i >= 0 {
		return [...]string{"&lt;", "&gt;", "&amp;", "&quot;"}[i]
	}
	return fmt.Sprintf("&#%d;", []rune(char)[0])
}

func (x *xmlTree) end(report *tally) {
	if x.closeTo(0); report != nil {
		x.line(1, "<report>")
		for _, count := range x.counts(report) {
			x.line(2, "<"+count.key+">"+count.value+"</"+count.key+">")
		}
		x.line(1, "</report>")
	}
	x.out.Println("</tree>")
}
