package profile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"lx/internal/base/screen"
	"lx/vfs"
)

const (
	callTimeout = 90 * time.Second
	// maxReply bounds one reply, and one page.
	maxReply     = 128 << 20
	maxRedirects = 5
)

// webLink carries HTTP requests, to one origin only.
type webLink struct {
	profile *Profile
	base    *url.URL
	token   func(context.Context) (string, error)
	client  *http.Client
	// passwordMark stands for the password in the login step, so that jq never holds that.
	passwordMark string
	// lead is how far the server's clock is ahead of ours.
	lead atomic.Int64
}

func newWebLink(p *Profile, config Config) (link, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimSpace(config.URL), "/"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("--url is not an http or https address")
	} else if base.User != nil {
		return nil, errors.New("--url must hold no user or password; give those as the token")
	}
	transport := config.Transport
	if transport == nil {
		pooled := http.DefaultTransport.(*http.Transport).Clone()
		pooled.MaxIdleConnsPerHost = p.parallel
		transport = pooled
	}
	jar, _ := cookiejar.New(nil) // It cannot fail.
	l := &webLink{profile: p, base: base, token: config.Token, passwordMark: "password-" + rand.Text()}
	l.client = &http.Client{Transport: transport, Jar: jar, Timeout: callTimeout, CheckRedirect: l.checkRedirect}
	return l, nil
}

func (l *webLink) Name() string { return "the server at " + l.base.Host }

func (l *webLink) Close() error {
	l.client.CloseIdleConnections()
	return nil
}

func (l *webLink) isOwn(address *url.URL) bool {
	return address.Scheme == l.base.Scheme && strings.EqualFold(address.Host, l.base.Host) && address.User == nil
}

// checkRedirect follows none to another origin, and none that would turn a write into a read which succeeds.
func (l *webLink) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if !l.isOwn(next.URL) || next.Method != earlier[0].Method || len(earlier) > maxRedirects {
		return &failure{verdict: refused, text: fmt.Sprintf("%s redirects to %.200s, which lx does not follow; check --url",
			l.Name(), screen.OneLine(next.URL.Scheme+"://"+next.URL.Host+next.URL.Path))}
	}
	return nil
}

func (l *webLink) credentials(ctx context.Context) (user, password string, err error) {
	token, err := l.token(ctx)
	user, password, ok := strings.Cut(token, ":")
	if err == nil && !ok {
		err = fmt.Errorf("the token for %s must be USER:PASSWORD", l.Name())
	}
	return user, password, err
}

func (l *webLink) prepare(ctx context.Context, r *request, vars variables) (sender, error) {
	made, err := r.http.one(ctx, nil, vars)
	if err != nil || made == nil {
		return nil, err
	}
	fields, err := r.http.fieldsOf(made, "method", "path", "query", "headers", "json", "form", "body")
	if err != nil {
		return nil, err
	}
	secret := ""
	if vars["password"] != nil {
		_, secret, err = l.credentials(ctx)
	}
	if err != nil {
		return nil, err
	}
	request, err := l.request(fields, secret)
	if err != nil {
		return nil, r.http.errorf("%v", err)
	}
	return func(ctx context.Context) (object, error) { return l.send(request.WithContext(ctx), secret) }, nil
}

// request builds what a profile has asked for. A password takes the place of its mark only in a body.
func (l *webLink) request(fields object, password string) (*http.Request, error) {
	address, err := l.address(plain(fields["path"]), fields["query"])
	if err != nil {
		return nil, err
	}
	method, kind, body := http.MethodPost, "", ""
	switch {
	case fields["json"] != nil:
		quoted := encode(password)
		kind, body = "application/json", encode(fields["json"])
		password = quoted[1 : len(quoted)-1]
	case fields["form"] != nil:
		form, err := formOf("form", fields["form"])
		if err != nil {
			return nil, err
		}
		kind, body, password = "application/x-www-form-urlencoded", form.Encode(), url.QueryEscape(password)
	case fields["body"] != nil:
		kind, body = "text/plain; charset=utf-8", plain(fields["body"])
	default:
		method = http.MethodGet
	}
	if password != "" {
		body = strings.ReplaceAll(body, l.passwordMark, password)
	}
	method = strings.ToUpper(cmp.Or(plain(fields["method"]), method))
	if method == http.MethodTrace || method == http.MethodConnect { // One would show jq the token, and the other reach another host.
		return nil, fmt.Errorf("the method %s is not allowed", method)
	}
	request, err := http.NewRequest(method, address.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "lx")
	request.Header.Set("Accept", "application/json, */*")
	if kind != "" {
		request.Header.Set("Content-Type", kind)
	}
	headers, err := formOf("headers", fields["headers"])
	for name := range headers {
		request.Header.Set(name, headers.Get(name))
	}
	return request, err
}

// address is a path from the server's root if it starts with a slash, and else below the source's address.
func (l *webLink) address(path string, query value) (*url.URL, error) {
	written, err := url.Parse(path)
	if err != nil || written.Scheme != "" || written.Host != "" || written.Fragment != "" {
		return nil, fmt.Errorf("the path %.100q is not one on the source's own server; escape its parts with @uri", path)
	}
	address := *l.base
	if strings.HasPrefix(path, "/") {
		address.Path, address.RawPath = written.Path, written.EscapedPath()
	} else if written.Path != "" {
		address.Path, address.RawPath = l.base.Path+"/"+written.Path, l.base.EscapedPath()+"/"+written.EscapedPath()
	}
	values, err := formOf("query", query)
	var parts []string
	for _, part := range []string{l.base.RawQuery, written.RawQuery, values.Encode()} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	address.RawQuery = strings.Join(parts, "&")
	return &address, err
}

// formOf leaves out what is null, and repeats a key for an array.
func formOf(key string, v value) (url.Values, error) {
	fields, ok := v.(object)
	if !ok && v != nil {
		return nil, fmt.Errorf("%s must be an object", key)
	}
	form := url.Values{}
	for name, field := range fields {
		items, isArray := field.([]value)
		if !isArray && field != nil {
			items = []value{field}
		}
		for _, item := range items {
			form.Add(name, plain(item))
		}
	}
	return form, nil
}

// authorize adds the token, unless a login has used it.
func (l *webLink) authorize(request *http.Request) error {
	if l.token == nil || l.profile.Has("login") {
		return nil
	} else if l.profile.auth == "basic" {
		user, password, err := l.credentials(request.Context())
		request.SetBasicAuth(user, password)
		return err
	}
	token, err := l.token(request.Context())
	header, scheme, _ := strings.Cut(l.profile.auth, ":")
	request.Header.Set(header, strings.TrimSpace(scheme+" "+token))
	return err
}

// send makes a request. password, unless empty, is in its body, and must not come back to jq in the reply.
func (l *webLink) send(request *http.Request, password string) (object, error) {
	if err := l.authorize(request); err != nil {
		return nil, vfs.Unavailable(err)
	}
	response, err := l.client.Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	}
	if refusal, ok := errors.AsType[*failure](err); ok {
		return nil, refusal
	} else if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // Its text has the whole address.
	}
	if err != nil {
		return nil, &failure{verdict: silent, text: fmt.Sprintf("no whole reply from %s: %.300s", l.Name(), screen.OneLine(err.Error()))}
	} else if len(body) > maxReply {
		return nil, fmt.Errorf("%s has sent a reply of over %s", l.Name(), vfs.FormatBytes(maxReply))
	}
	if final := response.Request.URL; final.Path != request.URL.Path && !json.Valid(body) {
		// Nothing in a bare text says whose it is, and a login page must not pass for the one that was asked for.
		return nil, &failure{verdict: refused, text: fmt.Sprintf("%s redirects to %.200s, which may be another page; check the token and --url", l.Name(), screen.OneLine(final.Path))}
	}
	failed := response.StatusCode >= http.StatusMultipleChoices
	if len(password) >= shortestSecret {
		body = bytes.ReplaceAll(body, []byte(password), []byte("[token]"))
	}
	if at, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		l.lead.Store(int64(time.Until(at).Truncate(2 * time.Second))) // The header has only whole seconds.
	}
	headers := object{}
	for name := range response.Header {
		if name != "Set-Cookie" {
			headers[strings.ToLower(name)] = response.Header.Get(name)
		}
	}
	return object{"status": response.StatusCode, "headers": headers, "text": string(body), "json": parseJSON(body), "error": failed}, nil
}
