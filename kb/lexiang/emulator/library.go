package emulator

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The entry types that the emulator treats specially.
const (
	typeFolder = "folder"
	typePage   = "page"
	typeFile   = "file"
	typeVideo  = "video"
	typeAudio  = "audio"
	typeLink   = "flink"
)

const defaultTeam = "Everyone"

// library is all that the emulator stores. Server.mu guards it.
type library struct {
	teams   []string
	spaces  []*space
	nodes   map[string]*node
	files   map[string]*node // by file id
	assets  map[string]*revision
	uploads map[string]*upload
	name    string
	// lastID counts the ids given out since the folder was loaded.
	lastID     int
	lastImport time.Time
	// key signs the addresses of downloads and uploads.
	key string
}

func newLibrary(name string) library {
	return library{
		name:  name,
		teams: []string{defaultTeam}, key: rand.Text(),
		nodes: map[string]*node{}, files: map[string]*node{}, assets: map[string]*revision{}, uploads: map[string]*upload{},
	}
}

type space struct {
	id string
	// team is empty for the personal space.
	team   string
	root   *node
	edited time.Time
}

// node is an entry.
type node struct {
	id, kind, extension string
	// target is a page's root block or a file's id.
	target  string
	created time.Time
	// owner, like editor, is empty for the colleague.
	owner  string
	denied bool
	state
	// past holds the states that lagging reads still see, oldest first.
	past []pastState
}

// state is the part of an entry that writes change. Its slices are shared with
// past states, so they are replaced or appended to, never written in place.
type state struct {
	name      string
	space     *space
	parent    *node
	children  []*node
	edited    time.Time
	editor    string
	deleted   bool
	page      *page
	revisions []*revision
	// text is what the parser extracted, if that is not simply the file's own text.
	text *string
}

type pastState struct {
	state
	until time.Time
}

// moment is when something is done, and how long reads take to show it.
type moment struct {
	now time.Time
	lag time.Duration
	// user is who does it, or empty for the colleague.
	user string
}

// seen is the state that a read gets at a time.
func (n *node) seen(now time.Time) *state {
	for i := range n.past {
		if now.Before(n.past[i].until) {
			return &n.past[i].state
		}
	}
	return &n.state
}

// remember is called before each change to n's state.
func (n *node) remember(at moment) {
	n.past = slices.DeleteFunc(n.past, func(p pastState) bool { return at.lag == 0 || !at.now.Before(p.until) })
	if at.lag > 0 {
		n.past = append(n.past, pastState{n.state, at.now.Add(at.lag)})
	}
}

// edit is remember for a change that the times admit to. Moves and deletes are not among them.
func (n *node) edit(at moment) {
	n.remember(at)
	n.edited, n.editor = at.now, at.user
	n.space.touch(at.now)
}

func (s *space) touch(when time.Time) {
	if when.After(s.edited) {
		s.edited = when
	}
}

func (n *node) forbidden() bool { return n.denied || n.parent != nil && n.parent.forbidden() }

func (n *node) within(ancestor *node) bool {
	return n == ancestor || n.parent != nil && n.parent.within(ancestor)
}

// descendants yields the entries below n that a reader can see at a time.
func (n *node) descendants(now time.Time) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(now, yield) }
}

func (n *node) walk(now time.Time, yield func(*node) bool) bool {
	for _, child := range n.seen(now).children {
		if !child.denied && (!yield(child) || !child.walk(now, yield)) {
			return false
		}
	}
	return true
}

// idOf is the id that a key always gets.
func idOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16])
}

// newID is the same in every run that does the same things, and differs between servers with other names.
func (l *library) newID() string {
	l.lastID++
	return idOf("new:" + l.name + strconv.Itoa(l.lastID))
}

func (l *library) addSpace(id, team, name string, created time.Time) *space {
	s := &space{id: id, team: team, edited: created}
	s.root = &node{id: idOf("root:" + id), kind: typeFolder, created: created, state: state{name: name, space: s, edited: created}}
	l.nodes[s.root.id] = s.root
	l.spaces = append(l.spaces, s)
	if team != "" && !slices.Contains(l.teams, team) {
		l.teams = append(l.teams, team)
	}
	return s
}

func (l *library) personalSpace() *space {
	if i := slices.IndexFunc(l.spaces, func(s *space) bool { return s.team == "" }); i >= 0 {
		return l.spaces[i]
	}
	return nil
}

// add makes an empty entry, last among parent's children.
func (l *library) add(parent *node, id, kind, name string, at moment) *node {
	n := &node{id: id, kind: kind, target: idOf("target:" + id), created: at.now, state: state{deleted: true}}
	n.remember(at)
	n.owner, n.state = at.user, state{name: name, space: parent.space, parent: parent, edited: at.now, editor: at.user}
	if kind == typePage {
		n.page = storedPage(n.target, nil)
	}
	parent.remember(at)
	parent.children = append(parent.children, n)
	parent.space.touch(at.now)
	l.nodes[id] = n
	return n
}

// addFile keeps the extension apart from the name, as the service may.
func (l *library) addFile(parent *node, id, name string, content *revision, at moment) *node {
	kind, extension := fileType(name), path.Ext(name)
	if stem := strings.TrimSuffix(name, extension); stem != "" && extension != "." && !strings.EqualFold(path.Ext(stem), extension) {
		name = stem
	}
	n := l.add(parent, id, kind, name, at)
	n.extension, n.revisions = strings.TrimPrefix(extension, "."), []*revision{content}
	l.files[n.target] = n
	return n
}

func (n *node) detach(at moment) {
	n.parent.remember(at)
	n.parent.children = slices.DeleteFunc(slices.Clone(n.parent.children), func(sibling *node) bool { return sibling == n })
}

// moveTo puts n among parent's children, in front of next or last if next is nil.
func (n *node) moveTo(parent, next *node, at moment) {
	n.detach(at)
	n.remember(at)
	n.parent = parent
	n.eachBelow(func(moved *node) { moved.space = parent.space })
	position := slices.Index(parent.children, next)
	if position < 0 {
		position = len(parent.children)
	}
	parent.remember(at)
	parent.children = slices.Insert(slices.Clone(parent.children), position, n)
}

// remove deletes n with all that is below it.
func (n *node) remove(at moment) {
	n.detach(at)
	n.eachBelow(func(removed *node) {
		removed.remember(at)
		removed.deleted = true
	})
}

func (n *node) eachBelow(do func(*node)) {
	do(n)
	for _, child := range n.children {
		child.eachBelow(do)
	}
}
