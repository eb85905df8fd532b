package shell

import (
	"time"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/vfs"
)

// Option configures a new Shell.
type Option func(*settings)

type settings struct {
	mounts      []mount
	commands    []*command.Command
	plugins     func() []*command.Command
	environment []string
	dir         string
	limits      Limits
	quota       *vfs.Quota
	interactive bool
}

type mount struct {
	dir  string
	fsys afero.Fs
}

// Mount serves the absolute path dir from fsys. Scripts can do there whatever fsys allows.
func Mount(dir string, fsys afero.Fs) Option {
	return func(s *settings) { s.mounts = append(s.mounts, mount{dir, fsys}) }
}

// Commands adds commands, in place of any with the same names.
func Commands(commands ...*command.Command) Option {
	return func(s *settings) { s.commands = append(s.commands, commands...) }
}

// Plugins adds commands that may come and go. None hides another command. list is called
// only when a script names a command that the shell lacks, or lists them all.
func Plugins(list func() []*command.Command) Option {
	return func(s *settings) { s.plugins = list }
}

// Env sets an exported variable. Nothing comes from the host's environment.
func Env(name, value string) Option {
	return func(s *settings) { s.environment = append(s.environment, name+"="+value) }
}

// Dir sets the directory to start in.
func Dir(dir string) Option { return func(s *settings) { s.dir = dir } }

// Interactive makes the session one at a prompt: aliases work, a failed
// expansion does not end it, and an EXIT trap waits for exit.
func Interactive() Option { return func(s *settings) { s.interactive = true } }

// Limits bound what a script can take. Start from DefaultLimits.
type Limits struct {
	// Timeout bounds one Run, less the time excused by Progress. Zero is no limit.
	Timeout time.Duration
	// MaxMemory bounds the bytes of files in memory and commands' buffers
	// together. One variable or expansion may take an eighth as much.
	MaxMemory int64
	// MaxJobs bounds the pipeline stages and jobs alive at once.
	MaxJobs int
	// MaxScript bounds the bytes of a script, a sourced file or an eval.
	MaxScript int
}

// DefaultLimits returns the limits of a Shell that is given none.
func DefaultLimits() Limits {
	return Limits{Timeout: 120 * time.Second, MaxMemory: 512 << 20, MaxJobs: 256, MaxScript: 1 << 20}
}

// Limit sets the limits.
func Limit(limits Limits) Option { return func(s *settings) { s.limits = limits } }

// ShareQuota counts the shell's memory against a quota that its mounts use too,
// in place of a new one of Limits.MaxMemory.
func ShareQuota(quota *vfs.Quota) Option { return func(s *settings) { s.quota = quota } }
