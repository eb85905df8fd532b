package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"lx/internal/app/source"
	"lx/internal/base/jsonrpc"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
)

const loginPatience = 120 * time.Second

type loginStatus struct {
	Type          string `json:"authType,omitempty"`
	Authenticated bool   `json:"authenticated"`
	Company       string `json:"companyFrom,omitempty"`
}

// authStatus counts a token as good until the server refuses it, so being offline does not log the editor out.
func (s *Server) authStatus(ctx context.Context, _ none) (loginStatus, error) {
	if s.Options.Source.Demo {
		return loginStatus{Authenticated: true}, nil
	}
	user, err := account.Resolve(s.Options.Source.Account)
	if err != nil || user.Tokens == nil {
		return loginStatus{}, err
	}
	backend, err := user.Connect()
	if err != nil {
		return loginStatus{}, err
	}
	defer backend.Client().Close()
	profile, err := backend.Profile(ctx)
	return loginStatus{"oauth", !lexiang.TokenRefused(err), cmp.Or(profile.CompanyCode, user.Company)}, nil
}

type outcome struct {
	Success bool            `json:"success"`
	User    json.RawMessage `json:"user,omitempty"`
}

func (s *Server) checkLogin(ctx context.Context, _ none) (outcome, error) {
	user, err := s.call(ctx, "whoami", nil)
	return outcome{true, user}, err
}

// locate finds the account whose login is to change. An editor that shows the demo must not reach the real one.
func (s *Server) locate() (account.Account, error) {
	if s.Options.Source.Demo {
		return account.Account{}, jsonrpc.Errorf(codeAuth, "the server was started with --demo, which has no login")
	}
	return account.Locate(s.Options.Source.Account)
}

type loginPage struct {
	URL string `json:"authUrl"`
}

func (s *Server) startOAuth(ctx context.Context, _ none) (loginPage, error) {
	user, err := s.locate()
	if err != nil {
		return loginPage{}, err
	}
	if s.login != nil {
		s.login.Close()
	}
	if s.login, err = user.Begin(ctx); err != nil {
		return loginPage{}, jsonrpc.Errorf(codeAuth, "%v", err)
	}
	return loginPage{s.login.URL}, nil
}

type callback struct {
	URL string `json:"callback_url"`
}

func (s *Server) completeOAuth(ctx context.Context, p callback) (outcome, error) {
	if s.login == nil {
		return outcome{}, jsonrpc.Errorf(codeAuth, "no login has been started; call auth/startOAuth")
	}
	if p.URL != "" {
		if err := s.login.Deliver(p.URL); err != nil {
			return outcome{}, jsonrpc.Errorf(jsonrpc.CodeParams, "%v", err)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, errors.New("no answer from the browser in "+loginPatience.String()))
	defer cancel()
	if _, err := s.login.Wait(ctx); err != nil {
		return outcome{}, jsonrpc.Errorf(codeAuth, "%v", err)
	}
	s.close()
	return outcome{Success: true}, nil
}

func (s *Server) logout(ctx context.Context, _ none) (outcome, error) {
	user, err := s.locate()
	if err == nil {
		s.close()
		_, err = source.Logout(ctx, user)
	}
	return outcome{Success: true}, err
}
