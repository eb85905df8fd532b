// Package doctor checks the config, the token, the endpoint and the store, and says what to mend.
// Its [WriteTest] checks a server against what lx assumes of one.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"time"

	"lx/internal/app/source"
	"lx/internal/base/home"
	"lx/internal/base/state"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/vfs"
	"lx/vfs/draft"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts. Only Broken stops lx from working.
const (
	Sound Verdict = "ok"
	Risky Verdict = "warn"
	// Differs is a server that is not as lx assumes, in a way that lx copes with.
	Differs Verdict = "diff"
	Broken  Verdict = "FAIL"
)

// Finding is the outcome of one check. Unless it is Sound, its Text says what to do.
type Finding struct {
	Verdict       Verdict
	Subject, Text string
}

type examination struct {
	ctx    context.Context
	report func(Finding)
}

// Examine yields the findings as it makes them. It changes no page and no draft.
func Examine(ctx context.Context, options source.Options) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		wanted := true
		e := examination{ctx, func(f Finding) { wanted = wanted && yield(f) }}
		saved, err := source.SavedNames()
		if err != nil {
			e.say(Broken, "source", "%v", err)
		}
		user, usable := e.account(options.Account, len(saved) > 0)
		if usable {
			e.endpoint(user)
		}
		e.directories()
		if usable && user.KnownKey() != "" {
			e.store(options)
		}
		for _, name := range saved {
			e.saved(name, options)
		}
	}
}

func (e examination) say(verdict Verdict, subject, format string, values ...any) {
	e.report(Finding{verdict, subject, fmt.Sprintf(format, values...)})
}

func (e examination) account(flags account.Flags, hasSaved bool) (user account.Account, usable bool) {
	config := account.ConfigFile()
	if _, err := account.Locate(flags); err != nil {
		e.say(Broken, "config", "%v; correct the file, or remove it", err)
		return user, false
	} else if _, err := os.Stat(config); err != nil {
		config += " (none, so the defaults apply)"
	}
	e.say(Sound, "config", "%s", config)
	user, err := account.Resolve(flags)
	switch {
	case err != nil:
		e.say(Broken, "token", "%v", err)
	case !user.CanConnect() && hasSaved:
		e.say(Sound, "token", "none but those of the saved sources")
	case !user.CanConnect():
		e.say(Broken, "token", "%v", account.ErrNoLogin)
	case user.Tokens == nil:
		e.say(Risky, "token", "none for this endpoint; run 'lx login' if it needs one")
	default:
		e.say(Sound, "token", "from %s", user.Origin)
	}
	if user.Origin == account.FromConfig {
		e.private("token", config)
	}
	for _, name := range user.LoginFiles() {
		e.private("token", name)
	}
	return user, err == nil && user.CanConnect()
}

func (e examination) saved(name string, options source.Options) {
	options.Saved, options.Account = []string{name}, account.Flags{}
	if err := options.TryReading(e.ctx); err != nil {
		e.say(Broken, "source", "%s: %v", name, err)
	} else {
		e.say(Sound, "source", "%s can be read", name)
	}
}

func (e examination) private(subject, name string) {
	if info, err := os.Stat(name); err == nil && runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
		e.say(Risky, subject, "other users can read %s; run: chmod go-rwx %q", name, name)
	}
}

func (e examination) endpoint(user account.Account) {
	backend, err := user.Connect()
	if err != nil {
		e.say(Broken, "endpoint", "%v", err)
		return
	}
	defer backend.Client().Close()
	address, start := account.Endpoint(user.URL), time.Now()
	if inTheClear(address) && user.Tokens != nil {
		e.say(Risky, "endpoint", "the token crosses the network unencrypted; use an https address")
	}
	profile, err := backend.Profile(e.ctx)
	if lexiang.TokenRefused(err) && user.Tokens != nil {
		e.say(Broken, "token", "%v", err)
		return
	} else if err != nil {
		e.say(Broken, "endpoint", "%v", err)
		return
	}
	e.say(Sound, "endpoint", "%s answers in %v, and knows you as %s", address, time.Since(start).Round(time.Millisecond), profile)
	_, _ = user.Key(e.ctx, backend.Identity) // The answer is in hand, and names the store.
	if spaces, err := backend.Spaces(e.ctx); err != nil {
		e.say(Broken, "spaces", "%v", err)
	} else if len(spaces) == 0 {
		e.say(Risky, "spaces", "this user sees none; ask to join a team, or check --company")
	} else {
		e.say(Sound, "spaces", "%d visible", len(spaces))
	}
}

func inTheClear(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" || parsed.Hostname() == "localhost" {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return err != nil || !ip.IsLoopback()
}

func (e examination) directories() {
	for _, place := range []struct {
		subject, variable string
		find              func(...string) (string, error)
	}{{"cache", "XDG_CACHE_HOME", home.Cache}, {"state", "XDG_STATE_HOME", home.State}} {
		dir, err := place.find()
		if err == nil {
			err = tryWriting(dir)
		}
		if err != nil {
			e.say(Broken, place.subject, "%v; make it writable, or point HOME or %s elsewhere", err, place.variable)
			continue
		}
		e.say(Sound, place.subject, "%s", dir)
		e.private(place.subject, dir)
	}
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	_, err = probe.WriteString("lx")
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func (e examination) store(options source.Options) {
	service, err := source.Connect(e.ctx, options)
	if err != nil {
		e.say(Broken, "pages", "%v", err)
		return
	}
	defer service.Close()
	var held kb.CacheSummary
	dir, err := service.CacheDir()
	if err == nil {
		held, err = kb.SummarizeCache(dir)
	}
	if err != nil {
		e.say(Broken, "pages", "%v; run 'lx cache clear'", err)
	} else {
		e.say(Sound, "pages", "%d cached, in %s", held.Texts, vfs.FormatBytes(held.DiskBytes))
	}
	drafts := draft.Open(func() (state.Store, error) { return service.State("drafts") })
	if err := readAll(drafts); err != nil {
		store, _ := service.State("drafts")
		dir, _ := store.Folder()
		e.say(Broken, "drafts", "%v; restore %s from a backup, or move it aside to start with no drafts", err, dir)
	} else {
		e.say(Sound, "drafts", "%d not pushed", source.CountDrafts(drafts))
	}
}

func readAll(drafts *draft.Set) error {
	if err := drafts.Refresh(); err != nil {
		return err
	}
	for _, d := range drafts.All() {
		if d.Content != "" {
			if _, err := drafts.Read(d.Content); err != nil {
				return err
			}
		}
	}
	return drafts.Err()
}
