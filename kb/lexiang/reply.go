package lexiang

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"time"
)

// Envelope is a tool's successful reply.
type Envelope struct {
	Message   string
	RequestID string
	// Data is the envelope's data, or all of a JSON reply that has no envelope.
	// It is nil when the tool answers in plain text or has nothing to say.
	Data json.RawMessage
	// Text is the reply exactly as the tool gave it.
	Text string
}

// number is an integer that may come as a JSON number or as a string.
type number int64

func (n *number) UnmarshalJSON(text []byte) error {
	text = bytes.Trim(text, `"`)
	if len(text) == 0 || string(text) == "null" {
		return nil
	}
	value, err := strconv.ParseInt(string(text), 10, 64)
	*n = number(value)
	return err
}

func (n *number) value() int64 {
	if n == nil {
		return 0
	}
	return int64(*n)
}

// time reads n as Unix seconds, where 0 means unknown.
func (n number) time() time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.Unix(int64(n), 0).UTC()
}

// status is an envelope without its data.
type status struct {
	Code      *number `json:"code"`
	Message   string  `json:"message"`
	RequestID string  `json:"request_id"`
}

func (s status) present() bool { return s.Code != nil || s.RequestID != "" }

func (s status) failure() *Error {
	if s.Code.value() == 0 {
		return nil
	}
	return serviceError(int(*s.Code), s.Message)
}

// toolText takes the payload out of a tools/call result. It does not use
// mcp-go's result type, which decodes a large reply several times over.
func toolText(result []byte) ([]byte, *Error) {
	var reply struct {
		Content []struct {
			Type string     `json:"type"`
			Text sharedText `json:"text"`
		} `json:"content"`
		Structured sharedJSON `json:"structuredContent"`
		IsError    bool       `json:"isError"`
	}
	if err := json.Unmarshal(result, &reply); err != nil {
		return nil, malformed(err.Error())
	}
	text := []byte(reply.Structured)
	for _, item := range reply.Content {
		if item.Type == "text" {
			text = item.Text
			break
		}
	}
	if reply.IsError || bytes.HasPrefix(text, []byte(hiddenToolText)) {
		return nil, bodyError(text)
	}
	return text, nil
}

// textBytes is a JSON string kept as bytes.
type textBytes []byte

func (t *textBytes) UnmarshalText(text []byte) error {
	*t = bytes.Clone(text)
	return nil
}

func parseEnvelope(text []byte) (Envelope, *Error) {
	var reply struct {
		status
		Data json.RawMessage `json:"data"`
	}
	envelope := Envelope{Text: string(text)}
	if json.Unmarshal(text, &reply) == nil && (reply.present() || reply.Data != nil) {
		envelope.Message, envelope.RequestID, envelope.Data = reply.Message, reply.RequestID, reply.Data
		return envelope, reply.failure()
	}
	if json.Valid(text) {
		envelope.Data = text
	} else if bytes.HasPrefix(text, []byte(`{"code"`)) {
		return envelope, malformed("a broken envelope")
	}
	return envelope, nil
}

// parseData decodes an envelope and its data in one pass. The service leaves
// out what is empty, so only a sound envelope may stand for empty data.
func parseData[T any](text []byte) (T, *Error) {
	var reply struct {
		status
		Data *T `json:"data"`
	}
	var data T
	err := json.Unmarshal(text, &reply)
	switch {
	case reply.failure() != nil:
		return data, reply.failure()
	case err != nil && !json.Valid(text):
		return data, malformed("not JSON: " + string(text))
	case err != nil:
		return data, malformed(err.Error())
	case reply.Data != nil:
		return *reply.Data, nil
	case reply.present():
		return data, nil
	case json.Unmarshal(text, &data) != nil || reflect.ValueOf(&data).Elem().IsZero():
		return data, malformed("neither an envelope nor the data asked for")
	}
	return data, nil
}
