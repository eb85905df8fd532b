package kb

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"

	"lx/kb/internal/store"
)

// Replicas share drafts, and each has its own cache. A push drops a draft for them
// all, so all must forget their copies of what it has changed.
//
// # The log of what to forget, version 1
//
// Each line is a [forgetting] as JSON. A log that has grown long is replaced by one
// line that forgets every listing. Its first bytes tell one log from the next.
const (
	forgetLog        = "forget-1"
	maxForgetLog     = 256 << 10
	forgetHeaderSize = 64

	// replicaNote is a random name for this cache, and followedNote its offset in the log, and the log's first bytes.
	replicaNote  = "/replica"
	followedNote = "/followed"
	// everySpace stands for a space's id in the note that makes all listings stale.
	everySpace = "*"
)

// forgetting is one call of Forget, ForgetLists or ForgetListings.
type forgetting struct {
	Nonce string `json:"nonce"`
	// By names the cache that has already done it.
	By      string   `json:"by,omitempty"`
	Entries []string `json:"entries,omitempty"`
	Lists   []string `json:"lists,omitempty"`
	All     bool     `json:"all,omitempty"`
}

func (g forgetting) line() []byte {
	g.Nonce = rand.Text()
	line, _ := json.Marshal(g) // It holds only text.
	return append(line, '\n')
}

// tellReplicas drops any error: the others then see the change when their copies grow old, as they do a colleague's.
func (f *FS) tellReplicas(cache *store.Store, g forgetting) {
	if f.options.Replicas == nil {
		return
	}
	shared, err := f.options.Replicas()
	if err != nil {
		return
	}
	name, _ := cache.Note(replicaNote)
	if len(name) == 0 {
		name = []byte(rand.Text())
		cache.PutNote(replicaNote, name)
	}
	g.By = string(name)
	if size, _ := shared.Append(forgetLog, g.line()); size > maxForgetLog {
		_ = shared.Write(forgetLog, forgetting{All: true}.line())
	}
}

// followReplicas forgets what the others have, since this cache last looked.
func (f *FS) followReplicas(cache *store.Store) {
	if f.options.Replicas == nil {
		return
	}
	shared, err := f.options.Replicas()
	if err != nil {
		return
	}
	note, _ := cache.Note(followedNote)
	offset, size := binary.Varint(note)
	header := note[max(size, 0):]
	news, replaced, err := shared.Tail(forgetLog, header, offset)
	if err != nil || len(news) == 0 {
		return
	} else if replaced {
		header, offset = news[:min(len(news), forgetHeaderSize)], 0
	}
	name, _ := cache.Note(replicaNote)
	for line := range bytes.Lines(news) {
		var g forgetting
		if json.Unmarshal(line, &g) == nil && (g.By == "" || g.By != string(name)) {
			f.apply(cache, g)
		}
	}
	cache.PutNote(followedNote, append(binary.AppendVarint(nil, offset+int64(len(news))), header...))
}
