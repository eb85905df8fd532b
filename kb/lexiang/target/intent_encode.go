package target

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

const pieceSize = 64 << 10

// Encode writes the intent as a line of JSON, a piece at a time: an intent holds its page four times
// over, and encoding/json would need several times that.
func (in intent) Encode(to io.Writer) error {
	out := bufio.NewWriterSize(to, pieceSize)
	before, content, goal, start, steps := in.Before, in.Content, in.Goal, in.Start, in.Steps
	in.Before, in.Content, in.Goal, in.Start, in.Steps = nil, nil, "", nil, nil
	head, err := json.Marshal(in)
	if err != nil {
		return err
	}
	put(out, head[:len(head)-len("}")])
	writeBase64(out, "before", before)
	writeBase64(out, "content", content)
	put(out, []byte(`,"goal":"`))
	for goal != "" {
		end := min(pieceSize, len(goal))
		for end < len(goal) && !utf8.RuneStart(goal[end]) {
			end++
		}
		quoted, _ := json.Marshal(goal[:end]) // Any string can be.
		put(out, quoted[1:len(quoted)-1])
		goal = goal[end:]
	}
	put(out, []byte(`"`))
	if err := cmp.Or(writeList(out, "start", start), writeList(out, "steps", steps)); err != nil {
		return err
	}
	put(out, []byte("}\n"))
	return out.Flush()
}

func writeList[T any](out *bufio.Writer, member string, items []T) error {
	fmt.Fprintf(out, `,%q:[`, member)
	for i, item := range items {
		encoded, err := json.Marshal(item)
		if err != nil {
			return err
		} else if i > 0 {
			put(out, []byte(","))
		}
		put(out, encoded)
	}
	put(out, []byte("]"))
	return nil
}

func writeBase64(out *bufio.Writer, member string, data []byte) {
	if len(data) > 0 {
		fmt.Fprintf(out, `,%q:"`, member)
		for piece := range slices.Chunk(data, 3*pieceSize/4) {
			put(out, base64.StdEncoding.AppendEncode(out.AvailableBuffer(), piece))
		}
		put(out, []byte(`"`))
	}
}

func put(out *bufio.Writer, data []byte) { _, _ = out.Write(data) } // Flush repeats the error.
