package company

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"lx/kb/lexiang/emulator"
)

func TestSigningInGivesAKeyWhoseLoginIsRenewed(t *testing.T) {
	service := emulate(t, emulator.Options{OAuth: true, SpecLogin: true, User: "<b>reader"}, "docs/a.md", "Hello\n")
	o := newOffice(t, service, func(c *Config) { c.Agent.Source.MaxAge = 0 })
	browser := o.visit()
	wantText(t, browser.get("/drafts"), "Sign in")
	page := browser.get("/signin")
	user := caller{o, keyIn(page)}
	wantText(t, page, "&lt;b&gt;reader", o.url+`/mcp --header "Authorization: Bearer `+user.key)
	user.want("cat docs/a.mdx", "Hello\n")

	service.ExpireTokens()
	var calls sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		calls.Go(func() {
			if got, _ := user.try(t.Context(), name, "cat docs/a.mdx"); got.Stdout != "Hello\n" {
				t.Errorf("got %+v", got)
			}
		})
	}
	if calls.Wait(); service.Renewals() != 1 {
		t.Errorf("%d renewals", service.Renewals())
	}
	if stored := o.stored(); strings.Contains(stored, "lxoat_") || strings.Contains(stored, "lxort_") {
		t.Error("a token is stored in the clear")
	}

	// The login ends for good. Signing in again mends that, and keeps the key.
	_, err := o.users.change(t.Context(), o.allTenants()[0].user.id(), func(u *User) error {
		login, err := o.users.login(*u)
		login.RefreshToken = "spent"
		o.users.setLogin(u, login)
		return err
	})
	check(t, err)
	service.ExpireTokens()
	wantText(t, user.run("cat docs/a.mdx").Stderr, "sign in again at "+o.url+"/login")
	if page := o.visit().get("/signin"); keyIn(page) != "" || !strings.Contains(page, "no drafts") {
		t.Errorf("a second sign-in gave %s", page)
	}
	eventually(t, "a read", func() bool { return user.run("cat docs/a.mdx").Stdout == "Hello\n" })

	renewed := caller{o, keyIn(browser.post("/key", nil))}
	renewed.want("cat docs/a.mdx", "Hello\n")
	if _, status := user.try(t.Context(), "main", ":"); status != http.StatusUnauthorized {
		t.Errorf("the old key got HTTP %d", status)
	}
	wantText(t, browser.post("/logout", nil)+browser.get("/key"), "Sign in")
}

func TestASignInMustEndInTheBrowserThatBeganIt(t *testing.T) {
	o := newOffice(t, emulate(t, emulator.Options{OAuth: true}), nil)
	begun, other := o.visit(), o.visit()
	var back string
	begun.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path == "/callback" {
			back = next.URL.RequestURI()
			return http.ErrUseLastResponse
		}
		return nil
	}
	other.client.CheckRedirect = begun.client.CheckRedirect
	other.get("/signin")
	begun.get("/signin")
	wantText(t, o.visit().get(back), "not started in this browser")
	wantText(t, other.get(back), "does not belong to this login")
	wantText(t, begun.get(back), keyStart)
}

func TestAPersonPushesExactlyWhatTheyWereShown(t *testing.T) {
	service := emulate(t, emulator.Options{Token: "source-token"}, "docs/a.md", "One\n", "docs/b.md", "Two\n", "docs/c.md", "Three\n")
	o := newOffice(t, service, nil)
	user, browser := o.add("first", "source-token"), o.visit()
	user.want(`cd docs; echo '<script>x</script>' >a.mdx; echo Second >b.mdx; mv c.mdx d.mdx; echo Third >d.mdx; mkdir e; echo New >e/f.mdx`, "")
	wantText(t, user.run("git push").Stderr, "may only make drafts")
	for _, token := range []string{user.key, "wrong"} {
		wantText(t, browser.post("/login", url.Values{"token": {token}}), "You are not signed in")
	}
	page := browser.post("/login", url.Values{"token": {"source-token"}})
	wantText(t, page, "&lt;script&gt;", "docs/c.mdx → docs/d.mdx", "New", "by main")
	marks := marksIn(page)

	user.want("echo Unseen >b.mdx", "")
	page = browser.post("/drafts", url.Values{"verb": {"push"}, "mark": marks})
	wantText(t, page, "1 draft has changed since it was shown", "Unseen")
	marks = marksIn(page)
	wantText(t, browser.post("/drafts", url.Values{"verb": {"push"}, "mark": marks[4:]}), "cannot go without")
	wantText(t, browser.post("/drafts", url.Values{"verb": {"discard"}, "mark": marks[:1]}), "Discarded 1 change")

	crossSite, _ := http.NewRequest(http.MethodPost, o.url+"/drafts", strings.NewReader(url.Values{"verb": {"push"}, "mark": marks[1:]}.Encode()))
	crossSite.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {"https://elsewhere.example"}}
	wantText(t, browser.read(browser.client.Do(crossSite)), "cross-origin")
	wantText(t, browser.post("/drafts", url.Values{"verb": {"push"}, "mark": {"00; rm -r /kb"}}), "Bad request")

	wantText(t, browser.post("/drafts", url.Values{"verb": {"push"}, "mark": marks[2:]}), "Pushed 4 changes", "Unseen")
	for name, want := range map[string]string{"docs/a": "One\n", "docs/b": "Two\n", "docs/d": "Third\n", "docs/e/f": "New\n"} {
		if got := service.Content(service.ID(name)); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
	lines := o.auditLines()
	if e := lines[len(lines)-2]; e.Session != "browser" || len(e.Pushed) != 4 {
		t.Errorf("got %+v", e)
	}
}
