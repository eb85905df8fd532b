package push

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"lx/mdx"
)

// The service cannot change an image's caption, or the name of a file in a page.
// So the block is made anew with a copy of its file, which gets a new id. While a
// job lasts, the copy goes by the old id: that is the one in the draft.

// copied returns the block that a step creates with a copy of a file, or nil.
func (s step) copied() *mdx.Block {
	if s.Verb == verbCreate && s.Blocks[0].SessionID == mdx.FreshCopy {
		return s.Blocks[0].Block
	}
	return nil
}

// uploadCopies comes before the first write, so a file that may not be downloaded changes nothing.
func (s *sender) uploadCopies(ctx context.Context, steps []step) (err error) {
	for _, call := range steps {
		if b := call.copied(); b != nil {
			if s.sessions[b.ID], err = s.uploadCopy(ctx, b); err != nil {
				return fmt.Errorf("changing the %s to %q takes a copy of its file: %w", b.Type, b.Text.String(), err)
			}
		}
	}
	return nil
}

func (s *sender) uploadCopy(ctx context.Context, b *mdx.Block) (session string, err error) {
	data, err := readAll(s.backend.Client().DownloadFile(ctx, b.FileID))
	if err != nil {
		return "", err
	}
	name := b.Text.String()
	if b.Type == mdx.Image {
		name = imageName(data)
	}
	return s.backend.Client().UploadToPage(ctx, s.page, name, data)
}

// imageName has the extension that gives an upload its type.
func imageName(data []byte) string {
	kind, format, _ := strings.Cut(http.DetectContentType(data), "/")
	switch kind {
	case "image":
		return "image." + format
	case "text":
		return "image.svg"
	}
	return "image"
}

func readAll(body io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// Refiled has the new id of each file in a page that a push has copied, by the old one.
type Refiled map[string]string

// Apply gives a page's text the new ids.
func (r Refiled) Apply(text []byte) []byte {
	if len(r) == 0 {
		return text
	}
	var pairs []string
	for from, to := range r {
		pairs = append(pairs, "]("+from+")", "]("+to+")", `file-id="`+from+`"`, `file-id="`+to+`"`)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(text)))
}

// readAsSent reads the page of an intent, and gives the copies that it has made their old ids.
func (w *remoteJob) readAsSent(in *intent) ([]*mdx.Block, error) {
	live, err := w.backend.Blocks(w.ctx, in.Progress.Entry)
	fileOf := map[string]string{}
	for _, b := range in.Start {
		if b.FileID != "" {
			fileOf[b.ID] = b.FileID
		}
	}
	var doubtful *mdx.Block
	if in.Progress.Done < len(in.Steps) {
		doubtful = in.Steps[in.Progress.Done].copied()
	}
	for b := range mdx.All(live) {
		old := cmp.Or(fileOf[b.ID], in.Progress.Copies[b.ID])
		if old == "" && doubtful != nil && b.Type == doubtful.Type && b.Text.String() == doubtful.Text.String() && !in.names(b.FileID) {
			old, doubtful = doubtful.FileID, nil
		}
		if old != "" && old != b.FileID {
			w.refiled[old], b.FileID = b.FileID, old
		}
	}
	return live, err
}

// names reports whether a step creates a block with a file's id.
func (in *intent) names(fileID string) bool {
	return slices.ContainsFunc(in.Steps, func(s step) bool {
		return slices.ContainsFunc(s.Blocks, func(b mdx.Flat) bool { return b.FileID == fileID })
	})
}
