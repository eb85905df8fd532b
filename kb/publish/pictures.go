package publish

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"lx/mdx"
)

// Embedder is a Target whose pages cannot name a file by its path. A push gives it pages
// that have addresses for links, and for each picture a [PictureID] that the job's Stash opens.
//
// Pages may link to each other before any of them exists. So it must know [Job.EntryOnly],
// and gets the text of a page that links to a new file after all creations and moves.
type Embedder interface {
	Target
	// Address returns the web address of the file with an id.
	Address(ctx context.Context, id string) (string, error)
}

// PictureID is the file id by which a page shows a picture until that is uploaded.
func PictureID(data []byte) string {
	sum := sha256.Sum256(data)
	return mdx.PicturePrefix + hex.EncodeToString(sum[:12])
}

// PictureFormat returns the extension, with no dot, that goes with a picture's bytes, or "" if they are not a picture's.
func PictureFormat(data []byte) string {
	const longestPrologue = 4096
	start := data[:min(len(data), longestPrologue)]
	switch kind, format, _ := strings.Cut(http.DetectContentType(data), "/"); {
	case format == "x-icon":
		return "ico"
	case kind == "image":
		return format
	case kind == "text" && bytes.Contains(start, []byte("<svg")):
		return "svg"
	case len(start) > 4 && bytes.HasPrefix(start[4:], []byte("ftypavi")):
		return "avif"
	}
	return ""
}
