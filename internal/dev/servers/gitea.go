package servers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const giteaSettings = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[2]s/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[log]
LEVEL = Warn
`

func (s *Server) startGitea() error {
	if err := need("gitea", "git"); err != nil {
		return err
	}
	address, err := freeAddress()
	if err != nil {
		return err
	}
	_, port, _ := strings.Cut(address, ":")
	if err := os.WriteFile(filepath.Join(s.dir, "app.ini"), fmt.Appendf(nil, giteaSettings, port, s.dir), 0o644); err != nil {
		return err
	}
	gitea, err := s.giteaCommand()
	if err != nil {
		return err
	}
	for _, step := range []string{
		"migrate",
		"admin user create --admin --username tester --email tester@example.invalid --password " + password,
		"admin user generate-access-token --username tester --raw --scopes write:repository,write:user",
	} {
		output, err := s.run(slices.Concat(gitea, strings.Fields(step))...)
		if err != nil {
			return err
		}
		s.Token = output[strings.LastIndexByte(strings.TrimSpace(output), '\n')+1:]
	}
	s.Token, s.URL = strings.TrimSpace(s.Token), "http://"+address+"/tester/kb"
	wiki := giteaWiki{s, "http://" + address + "/api/v1"}
	s.Pages = wiki
	if err := s.serve(address, append(gitea, "web")...); err != nil {
		return err
	}
	_, err = wiki.call("POST", "/user/repos", giteaFields{Name: "kb", Private: true})
	return err
}

// giteaCommand runs Gitea as nobody for root, whom it refuses. That user may be unable to reach the program, so it is copied.
func (s *Server) giteaCommand() ([]string, error) {
	program, err := exec.LookPath("gitea")
	command := []string{"env", "HOME=" + s.dir, "GITEA_WORK_DIR=" + s.dir}
	if err == nil && os.Getuid() == 0 {
		_, err = s.run("sh", "-c", `cp "$0" gitea && chown -R nobody:nogroup .`, program)
		program = filepath.Join(s.dir, "gitea")
		command = append(command, "USER=nobody", "PATH=/usr/bin:/bin", "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
	}
	return append(command, program, "-c", filepath.Join(s.dir, "app.ini")), err
}

type giteaWiki struct {
	server *Server
	api    string
}

type giteaFields struct {
	Name    string `json:"name,omitempty"`
	Private bool   `json:"private,omitempty"`
	Title   string `json:"title,omitempty"`
	Content []byte `json:"content_base64"`
}

func (g giteaWiki) call(method, path string, fields giteaFields) (reply giteaFields, err error) {
	body, _ := json.Marshal(fields)
	request, err := http.NewRequest(method, g.api+path, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Authorization", "token "+g.server.Token)
	request.Header.Set("Content-Type", "application/json")
	if body, err = fetch(newClient(), request); err == nil {
		err = json.Unmarshal(body, &reply)
	}
	return reply, err
}

// giteaSlug is how Gitea spells a title, in an address and in the wiki's repository.
func giteaSlug(name string) string {
	if strings.Contains(name, "-") || strings.HasSuffix(name, ".md") {
		return url.QueryEscape(name) + ".-"
	}
	return strings.ReplaceAll(url.QueryEscape(name), "+", "-")
}

func (g giteaWiki) Put(name, text string) error {
	fields := giteaFields{Title: name, Content: []byte(text)}
	_, err := g.call("POST", "/repos/tester/kb/wiki/new", fields)
	if err != nil && strings.Contains(err.Error(), "already exists") {
		_, err = g.call("PATCH", "/repos/tester/kb/wiki/page/"+giteaSlug(name), fields)
	}
	return err
}

func (g giteaWiki) Get(name string) (string, error) {
	reply, err := g.call("GET", "/repos/tester/kb/wiki/page/"+giteaSlug(name), giteaFields{})
	return string(reply.Content), err
}

// Load pushes one commit to the wiki's repository.
func (g giteaWiki) Load(texts map[string]string) error {
	if err := g.Put("Home", "Welcome.\n"); err != nil { // This makes the repository.
		return err
	}
	clone, err := os.MkdirTemp(g.server.dir, "clone")
	if err != nil {
		return err
	}
	_, err = g.server.run("git", "clone", strings.Replace(g.server.URL, "://", "://tester:"+password+"@", 1)+".wiki.git", clone)
	for name, text := range texts {
		err = errors.Join(err, folder(clone).Put(giteaSlug(name), text))
	}
	if err == nil {
		_, err = g.server.run("sh", "-c", `cd "$0" && git add -A && git -c user.name=tester -c user.email=tester@example.invalid commit -qm Load && git push -q`, clone)
	}
	return err
}
