package encoding

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/base/plural"
)

// checker verifies a list of sums.
type checker struct {
	// tag names the hash. If it is empty, each line does.
	tag                               string
	skipsMissing, strict              bool
	quiet, onlyStatus, warnsEveryLine bool
}

func (k *checker) declare(set *option.Set) {
	only := func(chosen *bool) func() {
		return func() {
			k.quiet, k.onlyStatus, k.warnsEveryLine = false, false, false
			*chosen = true
		}
	}
	set.Bool(&k.skipsMissing, "--ignore-missing", "with -c, pass over missing files")
	set.Func("--quiet", "with -c, do not print OK", only(&k.quiet))
	set.Func("--status", "with -c, print nothing", only(&k.onlyStatus))
	set.Bool(&k.strict, "--strict", "with -c, fail if a line is malformed")
	set.Func("-w, --warn", "with -c, name each malformed line", only(&k.warnsEveryLine))
}

type listedSum struct{ tag, value, name string }

// parse reads "SUM  NAME" or "TYPE (NAME) = SUM".
func (k *checker) parse(line string) (entry listedSum, ok bool) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	tag, rest, _ := strings.Cut(line, "(")
	tag = strings.TrimSuffix(tag, " ")
	if end := strings.LastIndexByte(rest, ')'); end >= 0 && (tag == k.tag || k.tag == "") {
		entry = listedSum{tag, strings.TrimLeft(rest[end+1:], " \t="), rest[:end]}
	} else if end := strings.IndexAny(line, " \t"); end >= 0 {
		entry = listedSum{k.tag, line[:end], line[end+1:]}
		if len(entry.name) > 1 && (entry.name[0] == ' ' || entry.name[0] == '*') {
			entry.name = entry.name[1:]
		}
	}
	if escaped {
		entry.name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(entry.name)
	}
	value, err := hex.DecodeString(entry.value)
	h := newHash(entry.tag)
	return entry, err == nil && h != nil && len(value) == h.Size() && entry.name != ""
}

type checkCounts struct{ wellFormed, malformed, unread, matched, mismatched int }

func (k *checker) check(c *command.Call, list *command.Input) {
	var counts checkCounts
	listName, number := list.Name, 0
	if listName == "-" {
		listName = "standard input"
	}
	listName = command.QuoteIfNeeded(listName)
	for raw := range list.Lines('\n') {
		line := strings.TrimSuffix(string(raw), "\r")
		if number++; line == "" || line[0] == '#' {
			continue
		}
		if entry, ok := k.parse(line); ok && (entry.name != "-" || list.Name != "-") {
			counts.wellFormed++
			k.verify(c, entry, &counts)
		} else if counts.malformed++; k.warnsEveryLine {
			c.Warnf("%s: %d: improperly formatted %s checksum line", listName, number, k.tag)
		}
	}
	if list.Err() == nil {
		k.summarize(c, listName, counts)
	}
}

func (k *checker) verify(c *command.Call, entry listedSum, counts *checkCounts) {
	value, verdict := "", "OK"
	in, err := c.Open(entry.name)
	if err == nil {
		defer in.Close()
		value = digest(entry.tag, in)
		err = in.Err()
	}
	switch {
	case k.skipsMissing && errors.Is(err, fs.ErrNotExist):
		return
	case err != nil:
		c.Warnf("%s: %v", command.QuoteIfNeeded(entry.name), err)
		counts.unread, verdict = counts.unread+1, "FAILED open or read"
	case !strings.EqualFold(value, entry.value):
		counts.mismatched, verdict = counts.mismatched+1, "FAILED"
	default:
		counts.matched++
	}
	if strings.Contains(entry.name, "\n") {
		entry.name = `\` + escapeName(entry.name)
	}
	if !k.onlyStatus && (!k.quiet || verdict != "OK") {
		c.Out.Println(entry.name + ": " + verdict)
	}
}

func (k *checker) summarize(c *command.Call, listName string, counts checkCounts) {
	if counts.wellFormed == 0 {
		c.Failf("%s: no properly formatted checksum lines found", listName)
		return
	}
	if counts.matched == 0 || counts.unread+counts.mismatched > 0 || k.strict && counts.malformed > 0 {
		c.Status = 1
	}
	if k.onlyStatus {
		return
	}
	warn := func(count int, one, many, what string) {
		if count > 0 {
			c.Warnf("WARNING: %s %s", plural.Count(count, one, many), what)
		}
	}
	warn(counts.malformed, "line is", "lines are", "improperly formatted")
	warn(counts.unread, "listed file", "listed files", "could not be read")
	warn(counts.mismatched, "computed checksum", "computed checksums", "did NOT match")
	if k.skipsMissing && counts.matched == 0 {
		c.Warnf("%s: no file was verified", listName)
	}
}
