package find

import (
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
)

var fdCommand = command.Command{
	Name: "fd", Aliases: []string{"fdfind"}, Usage: "[OPTION]... [PATTERN] [PATH]...", Summary: "find files by a part of their name",
	Details: "PATTERN is a regular expression, which ignores case unless it holds a capital. Hidden and ignored files are left out.\n" +
		"In a COMMAND, {} is the path, {/} its name, {//} its directory, and {.} and {/.} have no extension.",
	UsageFailure: 2, New: command.New[fd],
}

type patternKind uint8

const (
	regexPattern patternKind = iota
	globPattern
	fixedPattern
)

type caseRule uint8

const (
	smartCase caseRule = iota
	exactCase
	anyCase
)

// Flags declares the flags of fd 8.6.
func (f *fd) Flags(set *option.Set) {
	set.Exact, f.ignored.Own, f.maxDepth = true, ".fdignore", -1
	f.patternFlags(set)
	f.walkFlags(set)
	f.filterFlags(set)
	f.outputFlags(set)
}

func (f *fd) patternFlags(set *option.Set) {
	option.Choice(set, &f.caseRule, exactCase, "-s, --case-sensitive", "match case exactly")
	option.Choice(set, &f.caseRule, anyCase, "-i, --ignore-case", "ignore case")
	option.Choice(set, &f.kind, globPattern, "-g, --glob", "PATTERN is a glob")
	option.Choice(set, &f.kind, fixedPattern, "-F, --fixed-strings, --literal", "PATTERN is plain text")
	option.Choice(set, &f.kind, regexPattern, "--regex", "")
	set.Strings(&f.patterns, "--and=PATTERN", "match PATTERN too")
	set.Bool(&f.fullPath, "-p, --full-path", "match the absolute path, not only the name")
}

func (f *fd) walkFlags(set *option.Set) {
	noIgnore := func() { f.ignored.NoDot, f.ignored.NoVCS = true, true }
	set.Bool(&f.ignored.Hidden, "-H, --hidden", "search hidden files too")
	option.Choice(set, &f.ignored.Hidden, false, "--no-hidden", "")
	set.Func("-I, --no-ignore", "do not read ignore files", noIgnore)
	set.Func("-u, --unrestricted", "like -HI", func() {
		noIgnore()
		f.ignored.Hidden = true
	})
	set.Bool(&f.ignored.NoVCS, "--no-ignore-vcs", "do not read .gitignore")
	set.Bool(&f.ignored.NoParent, "--no-ignore-parent", "do not read ignore files above PATH")
	set.Bool(&f.ignored.NoRequireGit, "--no-require-git", "")
	set.Strings(&f.ignoreFiles, "--ignore-file=FILE", "leave out what FILE names")
	set.Value("-E, --exclude=GLOB", "leave out what matches GLOB", func(glob string) error { return f.ignored.Globs.Add("!"+glob, false) })
	set.Bool(&f.follow, "-L, --follow", "follow links")
	set.Count(&f.maxDepth, "-d, --max-depth, --maxdepth=DEPTH", "go at most DEPTH directories deep", "depth")
	set.Count(&f.minDepth, "--min-depth=DEPTH", "leave out what is less deep", "depth")
	set.Value("--exact-depth=DEPTH", "list only that depth", func(value string) error {
		depth, err := strconv.ParseUint(value, 10, 31)
		if f.minDepth, f.maxDepth = int(depth), int(depth); err != nil {
			return invalidValue("--exact-depth", value)
		}
		return nil
	})
	set.Bool(&f.prune, "--prune", "do not enter directories that match")
	set.Bool(&f.oneMount, "--one-file-system, --mount, --xdev", "stay on one file system")
	set.Strings(&f.roots, "--search-path=PATH", "search PATH")
	set.String(&f.baseDir, "--base-directory=DIR", "run in DIR")
	set.Ignore("-j, --threads=NUM", "")
	set.Ignore("--show-errors", "")
}

func (f *fd) filterFlags(set *option.Set) {
	set.Value("-t, --type=TYPE", "file, directory, symlink, executable or empty, or f, d, l, x or e", f.addType)
	set.Value("-e, --extension=EXT", "list only names with that extension", func(value string) error {
		f.extensions = append(f.extensions, "."+strings.ToLower(strings.TrimLeft(value, ".")))
		return nil
	})
	set.Value("-S, --size=SIZE", "list only files of at least +SIZE, at most -SIZE, or SIZE, such as +10k", f.addSize)
	set.String(&f.changedAfter, "--changed-within, --change-newer-than, --changed-after, --newer=WHEN", "list only what changed since a date, or within 2d or 3h")
	set.String(&f.changedBefore, "--changed-before, --change-older-than, --older=WHEN", "list only what changed before")
	set.Refuse("-o, --owner=USER", "every file belongs to user")
}

func (f *fd) outputFlags(set *option.Set) {
	set.Bool(&f.absolute, "-a, --absolute-path", "print absolute paths")
	option.Choice(set, &f.absolute, false, "--relative-path", "")
	set.Bool(&f.stripDot, "--strip-cwd-prefix", "leave out the ./ of -0, -x and -X")
	set.String(&f.separator, "--path-separator=TEXT", "print TEXT for each /")
	set.Bool(&f.nulEnded, "-0, --print0", "end each path with NUL")
	set.Func("-l, --list-details", "list as ls -lh does", func() { f.batched = append(f.batched, []string{"ls", "-lhd"}) })
	set.Value("-c, --color=WHEN", "colour names: auto, always or never", func(value string) error {
		if f.color = value; !slices.Contains([]string{"auto", "always", "never"}, value) {
			return invalidValue("--color", value)
		}
		return nil
	})
	set.Count(&f.maxResults, "--max-results=NUM", "stop after NUM results", "count")
	option.Choice(set, &f.maxResults, 1, "-1", "stop after one result")
	set.Bool(&f.quiet, "-q, --quiet, --has-results", "print nothing, and fail if nothing matches")
	// Prepare takes the commands that are not attached to their flag.
	attached := func(list *[][]string) func(string) error {
		return func(name string) error {
			*list = append(*list, []string{name})
			return nil
		}
	}
	set.Value("-x, --exec=COMMAND...", "run COMMAND, up to a ; argument, for each result", attached(&f.commands))
	set.Value("-X, --exec-batch=COMMAND...", "run COMMAND once, with all results", attached(&f.batched))
	set.Count(&f.batchSize, "--batch-size=NUM", "give -X at most NUM results at a time", "size")
}

func invalidValue(flag, value string) error {
	return command.Usagef("invalid value '%s' for '%s'", value, flag)
}

// Prepare takes out the commands of -x and -X, whose arguments are not fd's.
func (f *fd) Prepare(args []string) (rest []string) {
	for len(args) > 0 && args[0] != "--" {
		flag := args[0]
		args = args[1:]
		end := slices.Index(args, ";")
		if end < 0 {
			end = len(args)
		}
		// The flag can end a cluster of others that take no value.
		letter := ""
		if cluster, ok := strings.CutPrefix(flag, "-"); ok {
			letter = strings.TrimLeft(cluster, "HIusigFaLp")
		}
		switch {
		case end > 0 && (letter == "x" || flag == "--exec"):
			f.commands = append(f.commands, args[:end])
		case end > 0 && (letter == "X" || flag == "--exec-batch"):
			f.batched = append(f.batched, args[:end])
		default:
			rest = append(rest, flag)
			continue
		}
		if args = args[min(end+1, len(args)):]; len(letter) == 1 && len(flag) > 2 {
			rest = append(rest, flag[:len(flag)-1])
		}
	}
	return append(rest, args...)
}
