package list

import (
	"cmp"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

const lsDetails = "A remote page has no size until it is fetched, so -l, -s and -S fetch pages; other listings do not.\n" +
	"Files have one time, that of their last change."

var (
	lsCommand = command.Command{Name: "ls", Usage: "[OPTION]... [FILE]...", Summary: "list directory contents",
		Details: lsDetails, Failure: 2, New: command.New[ls]}
	llCommand = command.Command{Name: "ll", Usage: "[OPTION]... [FILE]...", Summary: "list as ls -la does", Failure: 2,
		New: func() command.Program { return &ls{layout: long, hidden: showAll} }}
	laCommand = command.Command{Name: "la", Usage: "[OPTION]... [FILE]...", Summary: "list as ls -a does", Failure: 2,
		New: func() command.Program { return &ls{hidden: showAll} }}
	lCommand = command.Command{Name: "l", Usage: "[OPTION]... [FILE]...", Summary: "list as ls -1 does", Failure: 2,
		New: func() command.Program { return &ls{layout: single} }}
)

// The zero of each of these settings is the default, which can depend on the terminal.
type (
	layout     uint8
	visibility uint8
	marking    uint8
	following  uint8
	when       uint8
)

const (
	single layout = iota + 1
	long
	down
	across
	commas
)

const (
	showAlmostAll visibility = iota + 1
	showAll
)

const (
	markDirs marking = iota + 1
	markTypes
	markAll
)

const (
	followOperandDirs following = iota + 1
	followOperands
	followAll
)

const (
	onTerminal when = iota
	always
	never
)

func (w when) holds(terminal bool) bool { return w == always || w == onTerminal && terminal }

func (w *when) parse(flag, value string) error {
	return choose(w, flag, cmp.Or(value, "always"), "always yes force never no none auto tty if-tty",
		always, always, always, never, never, never, onTerminal, onTerminal, onTerminal)
}

// choose stores the value that goes with the one of the words that typed names.
func choose[T any](target *T, flag, typed, words string, values ...T) error {
	list := strings.Fields(words)
	word, err := option.Match(flag, typed, list...)
	if err == nil {
		*target = values[slices.Index(list, word)]
	}
	return err
}

// Flags declares GNU's flags.
func (l *ls) Flags(set *option.Set) {
	l.blockUnit, l.width, l.tabSize, l.end, l.classify = meta.Blocks(1024), -1, 8, '\n', never
	l.selectionFlags(set)
	l.layoutFlags(set)
	l.columnFlags(set)
	l.nameFlags(set)
	l.orderFlags(set)
	set.Refuse("-D, --dired", "use -l")
	set.Refuse("-Z, --context", "files have no security context; use -l")
	set.Refuse("--hyperlink[=WHEN]", "files are not on the host; leave it out")
}

func (l *ls) selectionFlags(set *option.Set) {
	option.Choice(set, &l.hidden, showAll, "-a, --all", "list names that start with a dot")
	option.Choice(set, &l.hidden, showAlmostAll, "-A, --almost-all", "like -a, without . and ..")
	set.Func("-B, --ignore-backups", "leave out names that end in ~", func() { l.ignored = append(l.ignored, "*~", ".*~") })
	set.Strings(&l.ignored, "-I, --ignore=PATTERN", "leave out names that match PATTERN")
	set.Strings(&l.hiddenPatterns, "--hide=PATTERN", "like -I, unless -a or -A is given")
	set.Bool(&l.dirsAsFiles, "-d, --directory", "show a directory as one entry, without opening it")
	set.Bool(&l.recursive, "-R, --recursive", "list subdirectories too")
	option.Choice(set, &l.follow, followOperands, "-H, --dereference-command-line", "follow links that are operands")
	option.Choice(set, &l.follow, followOperandDirs, "--dereference-command-line-symlink-to-dir", "")
	option.Choice(set, &l.follow, followAll, "-L, --dereference", "follow every link")
}

func (l *ls) layoutFlags(set *option.Set) {
	onePerLine := func() {
		if l.layout != long {
			l.layout = single
		}
	}
	set.Func("-1", "list one name a line", onePerLine)
	option.Choice(set, &l.layout, long, "-l", "list modes, sizes and times")
	option.Choice(set, &l.layout, down, "-C", "list in columns, downwards")
	option.Choice(set, &l.layout, across, "-x", "list in columns, across")
	option.Choice(set, &l.layout, commas, "-m", "list with commas between")
	set.Value("--format=WORD", "across, commas, long, single-column or vertical", func(value string) error {
		return choose(&l.layout, "--format", value, "verbose long commas horizontal across vertical single-column",
			long, long, commas, across, across, down, single)
	})
	set.Count(&l.width, "-w, --width=COLS", "assume lines of COLS columns; 0 is no limit", "line width")
	set.Count(&l.tabSize, "-T, --tabsize=COLS", "assume a tab stop every COLS columns", "tab size")
	set.Func("--zero", "end each line with NUL", func() {
		onePerLine()
		l.end, l.color, l.mask, l.quoting = 0, never, never, "literal"
	})
}

func (l *ls) columnFlags(set *option.Set) {
	set.Func("-g", "like -l, without the owner", func() { l.layout, l.noOwner = long, true })
	set.Func("-o", "like -l, without the group", func() { l.layout, l.noGroup = long, true })
	set.Func("-n, --numeric-uid-gid", "like -l, with numbers for owner and group", func() { l.layout, l.numeric = long, true })
	set.Bool(&l.noGroup, "-G, --no-group", "leave the group out of -l")
	set.Bool(&l.author, "--author", "")
	set.Bool(&l.inodes, "-i, --inode", "print each file's number")
	set.Bool(&l.blocks, "-s, --size", "print the room that each file takes up")
	meta.UnitFlags(set, "--block-size=SIZE", &l.sizeUnit, &l.blockUnit)
	set.Ignore("-k, --kibibytes", "")
	set.String(&l.timeStyle, "--time-style=STYLE", "full-iso, long-iso, iso, locale or +FORMAT")
	set.Func("--full-time", "a long listing with exact times", func() { l.layout, l.timeStyle = long, "full-iso" })
}

func (l *ls) nameFlags(set *option.Set) {
	set.Value("--color[=WHEN]", "colour names: always, never or auto", func(value string) error { return l.color.parse("--color", value) })
	option.Choice(set, &l.marks, markAll, "-F", "mark names with one of */=@|")
	set.Value("--classify[=WHEN]", "like -F: always, never or auto", func(value string) error { return l.classify.parse("--classify", value) })
	option.Choice(set, &l.marks, markTypes, "--file-type", "like -F, without *")
	option.Choice(set, &l.marks, markDirs, "-p", "mark directories with /")
	set.Value("--indicator-style=WORD", "none, slash, file-type or classify", func(value string) error {
		return choose(&l.marks, "--indicator-style", value, "none slash file-type classify", 0, markDirs, markTypes, markAll)
	})
	option.Choice(set, &l.quoting, "escape", "-b, --escape", "print C escapes for control characters")
	option.Choice(set, &l.quoting, "literal", "-N, --literal", "print names without quotes")
	option.Choice(set, &l.quoting, "c", "-Q, --quote-name", "print names in double quotes")
	set.Value("--quoting-style=WORD", "literal, shell, shell-always, shell-escape, c, escape and others", func(value string) (err error) {
		l.quoting, err = option.Match("--quoting-style", value,
			"literal", "shell", "shell-always", "shell-escape", "shell-escape-always", "c", "c-maybe", "escape", "locale", "clocale")
		return err
	})
	option.Choice(set, &l.mask, always, "-q, --hide-control-chars", "print ? for control characters")
	option.Choice(set, &l.mask, never, "--show-control-chars", "print control characters as they are")
}

func (l *ls) orderFlags(set *option.Set) {
	option.Choice(set, &l.key, bySize, "-S", "put the biggest first")
	option.Choice(set, &l.key, newestFirst, "-t", "put the latest change first")
	option.Choice(set, &l.key, byVersion, "-v", "sort by the numbers within names")
	option.Choice(set, &l.key, byExtension, "-X", "sort by extension")
	option.Choice(set, &l.key, unsorted, "-U", "keep the order in which names come")
	set.Func("-f", "like -aU, without -l, -s and colour", func() {
		if l.hidden, l.key, l.blocks, l.color = showAll, unsorted, false, never; l.layout == long {
			l.layout = 0
		}
	})
	set.Value("--sort=WORD", "none, size, time, version, extension or width", func(value string) error {
		return choose(&l.key, "--sort", value, "none time size extension version width", unsorted, newestFirst, bySize, byExtension, byVersion, byWidth)
	})
	set.Bool(&l.reverse, "-r, --reverse", "reverse the order")
	set.Bool(&l.dirsFirst, "--group-directories-first", "list directories before files")
	set.Bool(&l.otherTime, "-c, -u", "like -t, unless -l is given")
	set.Value("--time=WORD", "", func(value string) error {
		l.otherTime = true
		_, err := option.Match("--time", value, "atime", "access", "use", "ctime", "status", "birth", "creation")
		return err
	})
}
