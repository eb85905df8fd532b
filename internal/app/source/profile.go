package source

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/kb/profile"
	"lx/kb/resources"
)

// profileTokenVariable holds the token of the server that --profile is given with. Lexiang's is never sent there.
const profileTokenVariable = "LX_SOURCE_TOKEN"

// ProfileConfig says where the server of a profile is, and whom it is called as.
func ProfileConfig(options Options) (profile.Config, account.Account, error) {
	if options.Demo || options.Path != "" {
		return profile.Config{}, account.Account{}, errors.New("--profile goes with --mcp or --url")
	}
	token, advice := options.Account.Token, "run 'lx login --source "+options.Name+"'"
	if !options.FromSaved {
		token, advice = cmp.Or(token, os.Getenv(profileTokenVariable)), "set "+profileTokenVariable+" to a valid token"
	}
	user, err := options.signIn(token)
	if err != nil {
		return profile.Config{}, user, err
	}
	advice = cmp.Or(user.Advice, advice)
	config := profile.Config{URL: options.Account.URL, TokenAdvice: advice, Transport: options.Transport, OnCall: options.OnReply}
	config.MCP = resources.Config{
		Server: options.MCP, Dir: options.Dir, Env: environmentWithout(options.Account.Token),
		Transport: user.Authorize(cmp.Or(options.Transport, http.DefaultTransport)), LoginAdvice: advice,
	}
	if user.Tokens != nil {
		config.Token = user.Tokens.Token
	}
	return config, user, nil
}

// connectProfile makes no call.
func connectProfile(options Options) (p *profile.Profile, server *profile.Server, user account.Account, err error) {
	if p, err = profile.Load(options.Profile); err != nil {
		return nil, nil, user, err
	}
	config, user, err := ProfileConfig(options)
	if err == nil {
		server, err = profile.Connect(p, config)
	}
	return p, server, user, err
}

// openProfile mounts any server that a profile describes.
func (s *Source) openProfile(ctx context.Context, options Options) (afero.Fs, error) {
	p, server, user, err := connectProfile(options)
	if err != nil {
		return nil, err
	}
	s.Label = server.Name() + ", by the profile " + strings.TrimSuffix(p.File, filepath.Ext(p.File))
	s.Profile = p
	if !p.Writes() {
		s.Write = WriteNone
	}
	s.closers = append(s.closers, server.Close)
	s.key = untilKnown(func() (string, error) {
		if command := server.Command(); command != nil {
			user = commandAccount(command, options.Dir)
		}
		key, err := user.Key(ctx, func(ctx context.Context) (string, error) {
			if options.Offline {
				return "", errors.New("nothing is cached for this server and token, and --offline is set")
			}
			return identify(ctx, server, user)
		})
		if err == nil {
			err = clearIfProfileChanged(options.Tenant.own(key), p.Digest)
		}
		if err != nil {
			return "", err
		}
		return key, nil
	})
	options.Spaces = p.Spaces(options.Spaces)
	return s.mountCached(server.Backend(), options), nil
}

// identify names the user. Where the server cannot, a token stands for them, unless it is one that is renewed.
func identify(ctx context.Context, server *profile.Server, user account.Account) (string, error) {
	name, err := server.Identity(ctx)
	if token, static := user.Tokens.(lexiang.StaticToken); name == profile.Anyone && static {
		name += home.Key(string(token))
	} else if lent, isLent := user.Tokens.(account.Lent); name == profile.Anyone && isLent {
		name += lent.Holder
	} else if name == profile.Anyone && user.Tokens != nil {
		name += " who logs in to " + user.Source
	}
	return "profile " + name, err
}

// commandAccount stands for a server that lx starts. Its address is the command, in which a relative
// path means another folder in each directory. Its token is what the environment may give as one.
func commandAccount(command []string, dir string) account.Account {
	words := slices.Clone(command)
	for i, word := range words[1:] {
		start := strings.IndexByte(word, '=') + 1
		if name := word[start:]; name != "" && !filepath.IsAbs(name) {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				words[i+1] = word[:start] + realPath(filepath.Join(dir, name))
			}
		}
	}
	settings := slices.DeleteFunc(environmentWithout(""), func(pair string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
		return !slices.ContainsFunc(strings.Split(name, "_"), func(part string) bool {
			return slices.Contains([]string{"TOKEN", "KEY", "SECRET", "PASSWORD", "USERNAME", "URL", "HOST", "DOMAIN", "HEADERS", "VAULT"}, part)
		})
	})
	slices.Sort(settings)
	return account.Account{URL: "command://" + home.Key(words...), Tokens: lexiang.StaticToken(home.Key(settings...))}
}

// clearIfProfileChanged drops what another text of the profile has read. The drafts stay.
func clearIfProfileChanged(key, digest string) error {
	memo, err := home.Cache("profiles-1", key)
	root, rootErr := CacheRoot()
	if err := cmp.Or(err, rootErr); err != nil {
		return err
	}
	if known, _ := os.ReadFile(memo); string(known) == digest {
		return nil
	}
	if _, err := os.Stat(filepath.Join(root, key)); err == nil {
		if err := kb.ClearCache(filepath.Join(root, key)); err != nil {
			return err
		}
	}
	_ = atomicfile.Write(memo, []byte(digest)) // Without it the next run starts cold.
	return nil
}
