package git

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"lx/commands/command"
	"lx/internal/base/home"
	"lx/internal/edit/worktree"
	"lx/vfs"
)

// hide takes the host's paths out of a message for a script. Those in a mounted
// folder become the script's own, and the others give way to what is kept there.
func (o *Options) hide(message string) string {
	if o.Host {
		return message
	}
	const separator = string(filepath.Separator)
	// A folder may be inside another, so the longest goes first.
	for _, root := range slices.SortedFunc(slices.Values(o.Roots), func(a, b Root) int { return len(b.Folder) - len(a.Folder) }) {
		if !isHideable(root.Folder) {
			continue
		}
		folder, meta, shown := root.Folder, filepath.Join(root.Folder, worktree.MetaDir), MountPoint+root.Dir
		message = hideBelow(message, meta, "the worktree's "+worktree.MetaDir)
		message = strings.NewReplacer(folder+separator, shown+"/", folder+":", shown+":", folder+" ", shown+" ").Replace(message)
	}
	state, _ := home.State()
	cache, _ := home.Cache()
	config, _ := home.Config()
	user, _ := os.UserHomeDir()
	for _, place := range []struct{ dir, what string }{
		{cache, "lx's cache"}, {config, "lx's configuration"}, {state, stateDir}, {filepath.Dir(state), stateDir},
		{user, "the user's home directory"},
	} {
		if isHideable(place.dir) {
			message = hideBelow(message, place.dir, place.what)
		}
	}
	return hideMatches(message, regexp.QuoteMeta(filepath.Join(os.TempDir(), "lx-"))+`[^\s:]*`, "lx's temporary directory")
}

const stateDir = "the directory where lx keeps drafts, pushes and discards"

func isHideable(dir string) bool { return filepath.IsAbs(dir) && filepath.Dir(dir) != dir }

func hideBelow(message, dir, what string) string {
	return hideMatches(message, regexp.QuoteMeta(dir)+`(?:[/\\][^\s:]*|\b)`, what)
}

// hideMatches puts what in place of the paths that a pattern matches, and of the system call that failed on them.
func hideMatches(message, path, what string) string {
	what += " on the host"
	const call = `\b(?:open|openat|mkdir|read|readdirent|write|sync|close|l?stat|remove|unlinkat|rename|link|truncate|chmod|chtimes) `
	message = regexp.MustCompile(call+path+`(?: `+path+`)?:`).ReplaceAllLiteralString(message, "cannot use "+what+":")
	return regexp.MustCompile(path).ReplaceAllLiteralString(message, what)
}

// reason words an error for the user.
func (s *span) reason(err error) string { return s.options.hide(vfs.Reason(err)) }

// whyCutShort keeps the path in an error of the host's disk, since nothing else says what could not be used.
func whyCutShort(err error) string {
	if _, isDisks := errors.AsType[syscall.Errno](err); isDisks {
		return err.Error()
	}
	return vfs.Reason(err)
}

// hidden returns an error as it is, unless it names a directory of the host.
func (o *Options) hidden(err error) error {
	if _, isExit := errors.AsType[command.Exit](err); err == nil || isExit {
		return err
	}
	if message := o.hide(err.Error()); message != err.Error() {
		return errors.New(message)
	}
	return err
}
