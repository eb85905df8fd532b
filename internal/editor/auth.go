package editor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"lx/internal/account"
	"lx/internal/source"
	"lx/kb/lexiang"
)

const loginPatience = 120 * time.Second

// authStatus counts a token as good until the server refuses it, so being offline does not log the editor out.
func (s *Server) authStatus(ctx context.Context, _ params) (any, error) {
	user, err := account.Resolve(s.Options.Source.Account)
	if err != nil || user.Tokens == nil {
		return object{"authenticated": false}, err
	}
	backend, err := user.Connect()
	if err != nil {
		return nil, err
	}
	defer backend.Client().Close()
	profile, err := backend.Profile(ctx)
	return object{"authenticated": !lexiang.TokenRefused(err), "authType": "oauth", "companyFrom": cmp.Or(profile.CompanyCode, user.Company)}, nil
}

func (s *Server) checkLogin(ctx context.Context, _ params) (any, error) {
	user, err := s.call(ctx, "whoami", nil)
	return object{"success": true, "user": user}, err
}

func (s *Server) startOAuth(ctx context.Context, _ params) (any, error) {
	user, err := account.Locate(s.Options.Source.Account)
	if err != nil {
		return nil, err
	}
	if s.login != nil {
		s.login.Close()
	}
	if s.login, err = user.Begin(ctx); err != nil {
		return nil, &rpcError{codeAuth, err.Error()}
	}
	return object{"authUrl": s.login.URL}, nil
}

func (s *Server) completeOAuth(ctx context.Context, p params) (any, error) {
	if s.login == nil {
		return nil, &rpcError{codeAuth, "no login has been started; call auth/startOAuth"}
	}
	if address := p.text("callback_url"); address != "" {
		if err := s.login.Deliver(address); err != nil {
			return nil, &rpcError{codeParams, err.Error()}
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, errors.New("no answer from the browser in "+loginPatience.String()))
	defer cancel()
	if _, err := s.login.Wait(ctx); err != nil {
		return nil, &rpcError{codeAuth, err.Error()}
	}
	s.close()
	return object{"success": true}, nil
}

func (s *Server) logout(ctx context.Context, _ params) (any, error) {
	s.close()
	user, err := account.Locate(s.Options.Source.Account)
	if err == nil {
		_, err = source.Logout(ctx, user)
	}
	return object{"success": true}, err
}
