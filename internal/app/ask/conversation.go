package ask

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"lx/internal/app/ask/chat"
	"lx/internal/base/state"
)

// A stored conversation, in format 1, is a line and a JSON object:
//
//	lx conversation 1
//	{"sources":LABEL,
//	 "messages":[{"role":"user"|"assistant","text":...,"reasoning":...,
//	              "calls":[{"id":...,"name":...,"arguments":...,"result":...,"failed":true}]}],
//	 "files":{PATH:{"draft":MARK,"id":...,"sum":...,"text":BASE64,"gone":true}},
//	 "edits":[{"path":...,"before":BASE64,"after":BASE64}]}
//
// It is replaced whole. Whoever reads it holds the lock beside it until they have written it again.
const (
	storedName   = "conversation"
	storedMagic  = "lx conversation "
	storedHeader = storedMagic + "1"
)

// maxKept bounds the bytes of the messages that a conversation carries on.
const maxKept = 256 << 10

// Conversation is the turns so far. The zero value has none.
type Conversation struct {
	// Sources is the label of what was mounted, and Files is how the last turn left it.
	Sources  string         `json:"sources"`
	Messages []chat.Message `json:"messages"`
	Files    files          `json:"files"`
	// Edits is what others have changed during the conversation, the oldest first.
	Edits []handEdit `json:"edits,omitempty"`
}

// Load reads the conversation in a store, which is empty if there is none.
func Load(store state.Store) (*Conversation, error) {
	c := new(Conversation)
	data, err := store.Read(storedName)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return nil, err
	}
	header, rest, whole := bytes.Cut(data, []byte("\n"))
	problem := "is damaged"
	if whole && string(header) != storedHeader && bytes.HasPrefix(header, []byte(storedMagic)) {
		problem = "was saved by a newer lx"
	} else if string(header) == storedHeader && json.Unmarshal(rest, c) == nil {
		return c, nil
	}
	return nil, fmt.Errorf("%s/%s %s; --new starts it afresh", store.Name(), storedName, problem)
}

// Save replaces what is stored, whole or not at all.
func (c *Conversation) Save(store state.Store) error {
	data, err := json.Marshal(c)
	if err == nil {
		err = store.Write(storedName, slices.Concat([]byte(storedHeader+"\n"), data, []byte("\n")))
	}
	if err != nil {
		return fmt.Errorf("the conversation was not saved: %w", err)
	}
	return nil
}

// trim bounds the conversation. Outputs go first, the oldest first, since they can be had again. Then whole turns go.
func (c *Conversation) trim() {
	c.Messages = withOutputsCut(c.Messages, maxKept*3/4)
	for i := range c.Messages {
		c.Messages[i].Thoughts = nil
	}
	for size := sizeOf(c.Messages); len(c.Messages) > 0 && (size > maxKept || c.Messages[0].Role != chat.User); c.Messages = c.Messages[1:] {
		size -= sizeOf(c.Messages[:1])
	}
}

func (c *Conversation) countCalls(id string) (count int) {
	for _, m := range c.Messages {
		for _, call := range m.Calls {
			if call.ID == id {
				count++
			}
		}
	}
	return count
}

// newCallID is for a server that gives no ids, or repeats them.
func newCallID() string { return "call_" + rand.Text() }

func sizeOf(messages []chat.Message) (size int) {
	const overhead = 16
	for _, m := range messages {
		size += overhead + len(m.Text) + len(m.Reasoning)
		for _, call := range m.Calls {
			size += overhead + len(call.ID) + len(call.Name) + len(call.Arguments) + len(call.Result)
		}
	}
	return size
}

func outputBytes(messages []chat.Message) (size int) {
	for _, m := range messages {
		for _, call := range m.Calls {
			size += len(call.Result)
		}
	}
	return size
}

const (
	// minRoom is the least of its outputs that is worth showing to a model.
	minRoom = 500
	leftOut = "[the rest of this output is left out for lack of room; ask for less of it]\n"
)

// withOutputsCut keeps about room bytes of the latest outputs, or all if that is 0. messages stays as it is.
func withOutputsCut(messages []chat.Message, room int) []chat.Message {
	if room == 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range slices.Backward(messages) {
		calls := slices.Clone(messages[i].Calls)
		messages[i].Calls = calls
		for j, call := range slices.Backward(calls) {
			if len(call.Result) > room+len(leftOut) {
				kept := call.Result[:room]
				if end := strings.LastIndexByte(kept, '\n'); end >= 0 {
					kept = kept[:end]
				}
				calls[j].Result = strings.TrimLeft(strings.ToValidUTF8(kept, "")+"\n", "\n") + leftOut
			}
			room = max(0, room-len(call.Result))
		}
	}
	return messages
}
