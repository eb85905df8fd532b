package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"lx/vfs"
)

func (a *app) accountFlags(flags *pflag.FlagSet) {
	account := &a.Source.Account
	flags.StringVar(&account.URL, "url", "", "the Lexiang MCP endpoint (or LX_MCP_URL), or the server of --profile")
	flags.StringVar(&account.Token, "token", "", "the access token (or LX_ACCESS_TOKEN, which other users cannot see)")
	flags.StringVar(&account.Company, "company", "", "the company code that goes with a static token")
}

// whichSourceFlags describe a source that is not saved.
func (a *app) whichSourceFlags(flags *pflag.FlagSet) {
	source := &a.Source
	flags.StringArrayVarP(&source.Spaces, "space", "s", nil, "mount one space, by `ID, URL or name`; repeat for a directory each")
	flags.StringArrayVarP(&source.Paths, "path", "p", nil, "mount the folder `DIR`; repeat for a directory each")
	flags.Var(once{&source.BaseURL}, "base-url", "the `URL` of that folder on the web, for cite; it may have {path}, or {stem} for a path with no extension")
	flags.Var(once{&source.MCP}, "mcp", "mount the resources of any MCP server, read-only, by `URL or command`")
	flags.Var(once{&source.Profile}, "profile", "mount the pages of the server at --mcp or --url, as the profile `NAME or FILE` says")
	flags.BoolVar(&source.Demo, "demo", false, "mount the bundled sample")
}

// sourceFlags choose what /kb holds, and how fresh it is.
func (a *app) sourceFlags(flags *pflag.FlagSet) {
	source := &a.Source
	a.whichSourceFlags(flags)
	flags.StringArrayVar(&source.Saved, "source", nil, "mount the saved source `NAME`; repeat for a directory each")
	flags.Var(duration{&source.MaxAge}, "max-age", "use what was read this recently with no remote call")
	flags.BoolVar(&source.Offline, "offline", false, "use the cache as it is, and never call the server")
	flags.Var(size[int64]{&source.CacheLimit}, "cache-limit", "the most disk that the cache takes")
	flags.Var(size[int64]{&source.DraftLimit}, "draft-limit", "the most that the drafts hold")
}

// scriptFlags bound what a script may do.
func (a *app) scriptFlags(flags *pflag.FlagSet) {
	flags.Var(&a.Source.Write, "write", "what a script may change: nothing, drafts, or the source too")
	flags.Var(duration{&a.Limits.Timeout}, "timeout", "time for a script, not counting remote calls; 0 is no limit")
	flags.Var(size[int64]{&a.Limits.MaxMemory}, "max-memory", "memory for a script's files and buffers")
	flags.IntVar(&a.Limits.MaxJobs, "max-jobs", a.Limits.MaxJobs, "pipeline stages and jobs alive at once")
	flags.Var(size[int]{&a.Limits.MaxScript}, "max-script", "the length of a script")
}

// once is the value of a flag that describes one server, so that a second must not silently replace the first.
type once struct{ value *string }

func (o once) Type() string   { return "string" }
func (o once) String() string { return *o.value }

func (o once) Set(text string) error {
	if *o.value != "" && *o.value != text {
		return errors.New("it can be given once; to mount several servers, save each with 'lx source add'")
	}
	*o.value = text
	return nil
}

// duration is a flag's value such as 90s or 10m. A bare number is seconds.
type duration struct{ value *time.Duration }

func (d duration) Type() string   { return "duration" }
func (d duration) String() string { return d.value.String() }

func (d duration) Set(text string) (err error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	if *d.value, err = time.ParseDuration(text); err != nil || *d.value < 0 {
		return errors.New("use a time such as 30s, 10m or 2h")
	}
	return nil
}

// size is a flag's value in bytes, such as 512M or 2GiB.
type size[T int | int64] struct{ value *T }

func (s size[T]) Type() string { return "size" }
func (s size[T]) bytes() int64 { return int64(*s.value) }
func (s size[T]) String() string {
	return strings.ReplaceAll(vfs.FormatBytes(int64(*s.value)), " ", "")
}

func (s size[T]) Set(text string) error {
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	scale := 1.0
	if unit := strings.IndexAny(number, "KMGT"); unit >= 0 && unit == len(number)-1 {
		scale, number = math.Pow(1024, float64(1+strings.IndexByte("KMGT", number[unit]))), number[:unit]
	}
	count, err := strconv.ParseFloat(number, 64)
	if bytes := count * scale; err == nil && bytes >= 1 && bytes < 1<<60 {
		*s.value = T(bytes)
		return nil
	}
	return errors.New("use a size such as 64K, 512M or 2G")
}
