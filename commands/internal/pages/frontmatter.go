package pages

import (
	"bytes"
	"encoding/json"
	"errors"

	"go.yaml.in/yaml/v3"
)

// mappingAsJSON converts YAML with its keys in order, and its dates as written. Empty YAML gives nil.
func mappingAsJSON(text []byte) (json.RawMessage, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("not a mapping of keys to values")
	}
	const aliasRoom = 64 << 10
	w := jsonWriter{limit: 8*len(text) + aliasRoom}
	w.encoder = json.NewEncoder(&w.Buffer)
	w.encoder.SetEscapeHTML(false)
	if w.node(document.Content[0]); w.Len() > w.limit {
		return nil, errors.New("its aliases expand too far")
	}
	return w.Bytes(), nil
}

// jsonWriter stops at limit, since aliases can repeat a node without end.
type jsonWriter struct {
	bytes.Buffer
	encoder *json.Encoder
	limit   int
}

func (w *jsonWriter) node(n *yaml.Node) {
	switch {
	case w.Len() > w.limit:
	case n.Kind == yaml.AliasNode:
		w.node(n.Alias)
	case n.Kind == yaml.ScalarNode:
		w.scalar(n)
	case n.Kind == yaml.SequenceNode:
		w.items(n.Content, "[]", 1)
	default:
		w.items(n.Content, "{}", 2)
	}
}

// items writes a collection whose items are stride nodes each: a value, or a key and a value.
func (w *jsonWriter) items(nodes []*yaml.Node, brackets string, stride int) {
	w.WriteByte(brackets[0])
	for i := 0; i < len(nodes); i += stride {
		if i > 0 {
			w.WriteByte(',')
		}
		if stride == 2 {
			w.text(nodes[i].Value)
			w.WriteByte(':')
		}
		w.node(nodes[i+stride-1])
	}
	w.WriteByte(brackets[1])
}

func (w *jsonWriter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		w.WriteString("null")
	case (tag == "!!bool" || tag == "!!int" || tag == "!!float") && json.Valid(bytes.ToLower([]byte(n.Value))):
		w.Write(bytes.ToLower([]byte(n.Value)))
	default:
		w.text(n.Value)
	}
}

func (w *jsonWriter) text(value string) {
	_ = w.encoder.Encode(value) // A string always encodes, and a buffer always takes it.
}
