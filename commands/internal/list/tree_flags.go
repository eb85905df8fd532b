package list

import (
	"errors"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

var treeCommand = command.Command{Name: "tree", Usage: "[OPTION]... [DIRECTORY]...", Summary: "list directories as a tree",
	Details: "A PATTERN is a glob. | separates alternatives, and one that ends in / matches only directories.",
	Failure: 2, UsageFailure: 1, New: command.New[tree]}

// branches is the pieces that draw the tree.
type branches struct{ through, blank, fork, last string }

var (
	// The spaces after the bar do not break, as in the real tree.
	unicodeBranches = branches{"│\u00a0\u00a0 ", "    ", "├── ", "└── "}
	asciiBranches   = branches{"|   ", "    ", "|-- ", "`-- "}
)

type treeFormat uint8

const (
	asText treeFormat = iota
	asJSON
	asXML
)

// Flags declares the flags of tree 2.1.
func (t *tree) Flags(set *option.Set) {
	set.Exact, t.branches = true, unicodeBranches
	t.selectionFlags(set)
	t.detailFlags(set)
	t.orderFlags(set)
	t.outputFlags(set)
	set.Refuse("-H URL", "use -J or -X")
	set.Refuse("-R", "use -L alone")
	set.Refuse("-S", "use --charset=ascii")
	set.Refuse("--info", "leave it out")
}

func (t *tree) selectionFlags(set *option.Set) {
	set.Bool(&t.all, "-a", "list names that start with a dot")
	set.Bool(&t.fromFile, "--fromfile", "draw the paths that each operand lists; . is standard input")
	set.Bool(&t.dirsOnly, "-d", "list directories only")
	set.Bool(&t.follow, "-l", "follow links to directories")
	set.Bool(&t.oneMount, "-x", "stay on one file system")
	set.Value("-L LEVEL", "go only LEVEL directories deep", t.setLevels)
	set.Strings(&t.included, "-P PATTERN", "list only the files that match PATTERN")
	set.Strings(&t.excluded, "-I PATTERN", "leave out what matches PATTERN")
	set.Bool(&t.gitignore, "--gitignore", "leave out what .gitignore files name")
	set.Bool(&t.fold, "--ignore-case", "ignore case in patterns")
	set.Bool(&t.matchDirs, "--matchdirs", "keep directories that -P matches, and the files of those at the top")
	set.Bool(&t.prune, "--prune", "leave out empty directories")
	set.Count(&t.fileLimit, "--filelimit=NUM", "do not open directories with more than NUM entries", "file limit")
}

func (t *tree) setLevels(value string) error {
	depth, err := strconv.Atoi(value)
	if err != nil || depth < 1 {
		return errors.New("Invalid level, must be greater than 0.")
	}
	t.levels = depth + 1
	return nil
}

func (t *tree) detailFlags(set *option.Set) {
	set.Bool(&t.modes, "-p", "print permissions")
	set.Bool(&t.users, "-u", "print the owner")
	set.Bool(&t.groups, "-g", "print the group")
	set.Bool(&t.sized, "-s", "print sizes in bytes")
	set.Func("-h", "print sizes like 1.2K", func() { t.sized, t.human = true, true })
	set.Func("--si", "like -h, in powers of 1000", func() { t.sized, t.human, t.si = true, true, true })
	set.Func("--du", "give each directory the size of what it holds", func() { t.sized, t.totals = true, true })
	set.Bool(&t.dated, "-D", "print the time of the last change")
	set.Value("--timefmt=FORMAT", "like -D, in a strftime FORMAT", func(value string) error {
		t.dated, t.timeLayout = true, value
		return nil
	})
	set.Bool(&t.inodes, "--inodes", "print each file's number")
	set.Bool(&t.devices, "--device", "")
	set.Bool(&t.detailsFirst, "--metafirst", "print these details at the start of the line")
}

func (t *tree) orderFlags(set *option.Set) {
	option.Choice(set, &t.key, byNumbers, "-v", "sort by the numbers within names")
	option.Choice(set, &t.key, oldestFirst, "-t, -c", "sort by time, oldest first")
	option.Choice(set, &t.key, unsorted, "-U", "keep the order in which names come")
	set.Value("--sort=WORD", "name, version, size, mtime or ctime", func(value string) error {
		return choose(&t.key, "--sort", value, "name version size mtime ctime", byName, byNumbers, bySize, oldestFirst, oldestFirst)
	})
	set.Bool(&t.reverse, "-r", "reverse the order")
	set.Func("--dirsfirst", "list directories before files", func() { t.dirsFirst, t.filesFirst = true, false })
	set.Func("--filesfirst", "list files before directories", func() { t.dirsFirst, t.filesFirst = false, true })
}

func (t *tree) outputFlags(set *option.Set) {
	set.Bool(&t.fullPaths, "-f", "print each file's whole path")
	set.Bool(&t.marks, "-F", "mark names with one of /*|=")
	set.Bool(&t.quoted, "-Q", "print names in double quotes")
	set.Func("-q", "print ? for control characters", func() { t.respell = meta.Masked })
	set.Func("-N", "print control characters as they are", func() { t.respell = func(name string) string { return name } })
	set.Bool(&t.flat, "-i", "draw no lines")
	set.Ignore("-A", "")
	set.Value("--charset=NAME", "draw lines in utf-8 or ascii", func(value string) error {
		if t.branches = asciiBranches; strings.EqualFold(value, "utf-8") || strings.EqualFold(value, "utf8") {
			t.branches = unicodeBranches
		}
		return nil
	})
	option.Choice(set, &t.color, always, "-C", "colour names")
	set.Func("-n", "do not colour names, unless -C is given", func() {
		if t.color != always {
			t.color = never
		}
	})
	set.Bool(&t.noReport, "--noreport", "leave out the counts at the end")
	option.Choice(set, &t.format, asJSON, "-J", "print JSON")
	option.Choice(set, &t.format, asXML, "-X", "print XML")
	set.String(&t.outputFile, "-o FILE", "write to FILE")
}
