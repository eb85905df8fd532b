package company

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"lx/internal/app/source"
)

const (
	userCookie, visitCookie = "lx_user", "lx_visit"
	userLife, visitLife     = 12 * time.Hour, 10 * time.Minute
	maxForm                 = 4 << 20
)

var (
	//go:embed site.html
	siteHTML string
	//go:embed site.css
	siteCSS string
)

// site is the web pages. They have no script, and keep what they know of a browser in encrypted cookies, so any replica can answer.
type site struct {
	*Server
	templates *template.Template
	// attempts slows whoever guesses at tokens, or has us call the login server.
	attempts *rate.Limiter

	doorMu    sync.Mutex
	door      source.Door
	doorFound time.Time
}

func (s *Server) pages() http.Handler {
	site := &site{Server: s, attempts: rate.NewLimiter(20, 20)}
	site.templates = template.Must(template.New("").Funcs(template.FuncMap{
		"base": func() string { return s.config.PublicURL }, "css": func() template.CSS { return template.CSS(siteCSS) }, "visible": visible,
	}).Parse(siteHTML))
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", http.RedirectHandler("drafts", http.StatusSeeOther))
	mux.HandleFunc("GET /login", site.showLogin)
	mux.HandleFunc("GET /signin", site.beginSignIn)
	mux.HandleFunc("GET /callback", site.finishSignIn)
	mux.HandleFunc("POST /login", site.signInWithToken)
	mux.HandleFunc("POST /logout", site.signedIn(site.signOut))
	mux.HandleFunc("GET /key", site.signedIn(site.showKey))
	mux.HandleFunc("POST /key", site.signedIn(site.replaceKey))
	mux.HandleFunc("GET /drafts", site.signedIn(site.showDrafts))
	mux.HandleFunc("POST /drafts", site.signedIn(site.settleDrafts))
	styleSum := sha256.Sum256([]byte(siteCSS))
	policy := "default-src 'none'; frame-ancestors 'none'; form-action 'self'; base-uri 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleSum[:]) + "'"
	guarded := http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), maxForm)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "same-origin")
		guarded.ServeHTTP(w, r)
	})
}

// page is what a template shows.
type page struct {
	User string
	// Report is what has just been done, or has gone wrong if Failed.
	Report string
	Failed bool

	// HasLogin says that the source is a server, which may have a login page.
	HasLogin bool
	Key      string
	Drafts   []shownDraft
	// More counts the drafts that are not shown.
	More int
}

func (s *site) show(w http.ResponseWriter, status int, name string, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = s.templates.ExecuteTemplate(w, name, p) // A browser that has left needs no page.
}

// goTo redirects to a page beside this one, under whatever name and path the browser has come by.
func goTo(w http.ResponseWriter, name string) {
	w.Header().Set("Location", name)
	w.WriteHeader(http.StatusSeeOther)
}

// cookie is the content of one.
type cookie[T any] struct {
	Value   T
	Expires time.Time
}

func setCookie[T any](s *site, w http.ResponseWriter, name string, value T, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: s.users.secret.seal(name, cookie[T]{value, time.Now().Add(life)}), MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.config.PublicURL, "https:"),
	})
}

func readCookie[T any](s *site, r *http.Request, name string) (value T, ok bool) {
	var content cookie[T]
	sent, err := r.Cookie(name)
	if err != nil || s.users.secret.open(name, sent.Value, &content) != nil || time.Now().After(content.Expires) {
		return value, false
	}
	return content.Value, true
}

// badge says who a browser has signed in as. A key will not do for that: an agent has it, and must not approve its own drafts.
type badge struct {
	ID, Holder string
	SignOuts   int
}

func (u User) badge() badge { return badge{u.id(), u.Holder, u.SignOuts} }

func (s *site) signedIn(serve func(http.ResponseWriter, *http.Request, User)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		shown, ok := readCookie[badge](s, r, userCookie)
		if !ok {
			goTo(w, "login")
			return
		}
		switch u, err := s.users.get(shown.ID); {
		case errors.Is(err, errNoUser), err == nil && u.badge() != shown:
			goTo(w, "login")
		case err != nil:
			s.unavailable(w, err)
		default:
			serve(w, r, u)
		}
	}
}

// signOut ends the sign-in of every browser of the user's, and so of any copy of the cookie.
func (s *site) signOut(w http.ResponseWriter, r *http.Request, u User) {
	http.SetCookie(w, &http.Cookie{Name: userCookie, MaxAge: -1})
	_, err := s.users.change(r.Context(), u.id(), func(stored *User) error {
		stored.SignOuts++
		return nil
	})
	if err != nil {
		s.unavailable(w, err)
		return
	}
	goTo(w, "login")
}
