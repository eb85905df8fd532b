package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"lx/commands/command"
	"lx/internal/base/home"
	"lx/vfs"
)

// hider returns what takes the host's directories out of a message for a script.
func (o *Options) hider() *strings.Replacer {
	var pairs []string
	hide := func(dir, as string) {
		if !o.Host && filepath.IsAbs(dir) && filepath.Dir(dir) != dir {
			pairs = append(pairs, dir+string(filepath.Separator), as+"/", dir+":", as+":", dir+" ", as+" ")
		}
	}
	hide(o.Folder, MountPoint)
	state, _ := home.State()
	cache, _ := home.Cache()
	config, _ := home.Config()
	for _, dir := range []struct{ path, as string }{{state, "[state]"}, {cache, "[cache]"}, {config, "[config]"}} {
		hide(dir.path, dir.as)
	}
	hide(filepath.Dir(state), "[state]")
	user, _ := os.UserHomeDir()
	hide(user, "[home]")
	if !o.Host {
		pairs = append(pairs, filepath.Join(os.TempDir(), "lx-"), "[temporary]/lx-")
	}
	return strings.NewReplacer(pairs...)
}

// reason words an error for the user.
func (r *run) reason(err error) string { return r.options.hider().Replace(vfs.Reason(err)) }

// hidden returns an error as it is, unless it names a directory of the host.
func (o *Options) hidden(err error) error {
	if _, isExit := errors.AsType[command.Exit](err); err == nil || isExit {
		return err
	}
	hider := o.hider()
	if hider.Replace(err.Error()) == err.Error() {
		return err
	}
	return errors.New(hider.Replace(err.Error()))
}
