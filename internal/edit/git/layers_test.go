package git_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/internal/dev/oracle"
	"lx/internal/edit/git"
	"lx/shell"
)

// host runs a verb as 'lx git' does.
func (d *desk) host(verb string) string {
	var s *session.Session
	var w *git.Workspace
	var generation uint64
	open := func(ctx context.Context) (_ *git.Workspace, err error) {
		if w, err = git.Of(ctx, s.Sources[0]); err == nil {
			err = s.Sources[0].Overlay.Drafts().Refresh()
			_, generation = s.Sources[0].Overlay.Drafts().State()
		}
		return w, err
	}
	command := git.Command(git.Options{Roots: []git.Root{{Open: open}}, Write: source.WritePush, Host: true})
	s = must(session.Open(d.t.Context(), session.Options{Source: d.options, Limits: shell.DefaultLimits(), Shell: []shell.Option{shell.Commands(command)}}))
	defer s.Close()
	var out, errs strings.Builder
	s.Run(d.t.Context(), shell.Script{Text: "cd /kb; git " + verb, Stdout: &out, Stderr: &errs})
	if _, now := s.Sources[0].Overlay.Drafts().State(); now != generation {
		if err := w.Land(d.t.Context()); err != nil {
			fmt.Fprintln(&errs, err)
		}
	}
	if !strings.Contains(verb, "-p") {
		fmt.Fprintf(&d.log, "host$ %s\n%s%s", verb, out.String(), errs.String())
	}
	return out.String()
}

// onDisk returns the text of every file in the folder itself.
func (d *desk) onDisk() (all string) {
	_ = filepath.WalkDir(d.options.Path, func(name string, entry os.DirEntry, _ error) error {
		if strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		text, _ := os.ReadFile(name)
		all += string(text)
		return nil
	})
	return all
}

// office is a worktree with a person who edits on disk, a script, and a colleague on the server.
type office struct {
	*desk
	// words has each word that was written, and that its own writer has not destroyed.
	words map[string]bool
}

var anyWord = regexp.MustCompile(`(person|agent|colleague)\d+`)

// withWord adds a paragraph at the start or the end, so that some edits merge and some conflict.
func (o office) withWord(text, word string) string {
	o.words[word] = true
	if text == "" {
		return word + ".\n"
	}
	return o.pick(word+".\n\n"+text, text+"\n"+word+".\n")
}

func (o office) personActs(word string) {
	page, other := o.page(), o.page()
	name := filepath.Join(o.options.Path, page)
	_ = os.MkdirAll(filepath.Dir(name), 0o755)
	if _, err := os.Stat(filepath.Join(o.options.Path, other)); err != nil && o.dice.IntN(4) == 0 {
		fmt.Fprintln(&o.log, "person moves", page, other, os.Rename(name, filepath.Join(o.options.Path, other)))
		return
	}
	text, _ := os.ReadFile(name)
	text = []byte(o.withWord(string(text), word))
	fmt.Fprintf(&o.log, "person writes %s %q\n", page, text)
	if err := os.WriteFile(name, text, 0o644); err != nil {
		o.t.Fatal(err)
	}
}

func (o office) agentActs(word string) {
	if o.dice.IntN(2) == 0 {
		o.words[word] = o.run("agent", o.appending(word)+" && echo done") != ""
		return
	}
	before := o.run("agent", "grep -rh agent")
	o.run("agent", o.pick("rm "+o.page(), "rm -r "+o.dir(), "mv "+o.page()+" "+o.page(), "mv "+o.dir()+" "+o.dir(), "echo Replaced. > "+o.page()))
	after := anyWord.FindAllString(o.run("agent", "grep -rh agent"), -1)
	for _, word := range anyWord.FindAllString(before, -1) {
		o.words[word] = o.words[word] && slices.Contains(after, word)
	}
}

func (o office) colleagueActs(word string) {
	id := o.pick(o.pageIDs...)
	if _, err := o.server.Backend().Entry(o.t.Context(), id); err == nil {
		text := o.withWord(o.server.Content(id), word)
		fmt.Fprintf(&o.log, "colleague writes %q\n", text)
		o.server.SetPage(id, text)
	}
}

func (o office) verb() string {
	return o.pick("pull", "pull", "push", "push", "add -A", "pull -X ours", "pull -X theirs", "reset --hard", "clean -fd", "restore "+o.page(),
		"restore -s HEAD@{0}", "restore -s HEAD@{1}", "rm -f "+o.page(), "mv -f "+o.page()+" "+o.page(), "revert HEAD")
}

func (o office) checkNothingIsLost() {
	kept := anyWord.FindAllString(o.onDisk()+o.published()+o.host("reflog -p")+o.host("log -p")+o.drafted(), -1)
	for _, word := range slices.Sorted(maps.Keys(o.words)) {
		if o.words[word] && !slices.Contains(kept, word) {
			o.t.Fatalf("%s is lost:\n%s", word, &o.log)
		}
	}
}

// drafted returns the text of every draft, even of one that has lost its place.
func (o office) drafted() (all string) {
	set := o.Sources[0].Overlay.Drafts()
	_ = set.Refresh()
	for _, d := range set.All() {
		if d.Content != "" {
			all += string(must(set.Read(d.Content)))
		}
	}
	return all
}

func TestAWorktreeLosesNoWordOfAPersonAScriptOrAColleague(t *testing.T) {
	for seed := range uint64(oracle.Rounds(6)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			o := office{newDesk(t, "worktree"), map[string]bool{}}
			o.dice = rand.New(rand.NewPCG(seed, 0))
			for i := range 24 {
				switch o.dice.IntN(9) {
				case 0, 1, 2:
					o.personActs(fmt.Sprint("person", i))
				case 3, 4, 5:
					o.agentActs(fmt.Sprint("agent", i))
				case 6:
					o.colleagueActs(fmt.Sprint("colleague", i))
				case 7:
					o.run("agent", "git "+o.verb())
				default:
					o.host(o.verb())
				}
			}
			o.checkNothingIsLost()
			for range 2 { // An untracked file may be where a moved one was.
				o.host("reset --hard")
				o.host("clean -fd")
			}
			if left := o.host("status -s"); left != "" || o.drafted() != "" {
				t.Fatalf("changes are left, and the drafts %q:\n%s", o.drafted(), &o.log)
			}
			o.checkNothingIsLost()
		})
	}
}
