package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"lx/internal/base/atomicfile"
	"lx/internal/search/link"
	"lx/kb"
	"lx/kb/publish"
	"lx/mdx"
	"lx/vfs"
)

// ImagesDir holds the pages' images in a worktree whose Settings ask for them, each as ID.FORMAT.
// On disk, and in their bases, the pages name those by relative path. It is no part of the space.
const ImagesDir = "/lx-images"

// savedImages is what a command knows of ImagesDir.
type savedImages struct {
	list sync.Once
	// names has a func() (string, error) for each id, which gives its file's name.
	names sync.Map
}

// savedID returns the id of the image that a link's target is the file of, or "".
func savedID(target string) string {
	if !strings.HasSuffix(path.Dir("/"+target), ImagesDir) {
		return ""
	}
	return strings.TrimSuffix(path.Base(target), path.Ext(target))
}

// WithIDs implements push.ImageSaver. It pays no heed to the directories before ImagesDir, so a page can be moved by any means.
func (t *Tree) WithIDs(text, base []byte) []byte {
	if !t.Images {
		return text
	}
	had := map[string]bool{}
	for _, l := range mdx.Links(base) {
		had[savedID(l.Target)] = true
	}
	var edits []mdx.Edit
	for _, l := range mdx.PlacedLinks(text) {
		if id := savedID(l.Target); id != "" && had[id] && isImageLine(text, l) {
			edits = append(edits, mdx.Edit{Range: l.Range, Text: id})
		}
	}
	return mdx.Apply(text, edits)
}

// isImageLine reports whether an image ends its line, as one of the source's does. Within a text it must be uploaded as a picture.
func isImageLine(text []byte, l mdx.PlacedLink) bool {
	rest, _, _ := strings.Cut(string(text[l.End:min(l.End+64, len(text))]), "\n")
	return l.Kind == mdx.ImageLink && l.End > 0 && strings.TrimSpace(rest) == ")"
}

// WithFiles implements push.ImageSaver. An image that cannot be saved keeps its id.
func (t *Tree) WithFiles(name string, text []byte) []byte {
	text, _ = t.withFiles(name, text)
	return text
}

func (t *Tree) withFiles(name string, text []byte) (_ []byte, failure error) {
	if !t.Images {
		return text, nil
	}
	var edits []mdx.Edit
	for _, l := range imagesIn(text) {
		file, err := t.saveImage(l.Target)
		if err != nil {
			failure = errors.Join(failure, fmt.Errorf("its image %s is not saved: %w", l.Target, err))
			continue
		}
		climb := strings.Repeat("../", strings.Count(name, "/")-1)
		edits = append(edits, mdx.Edit{Range: l.Range, Text: climb + ImagesDir[1:] + "/" + link.Escape(file)})
	}
	return mdx.Apply(text, edits), failure
}

// imagesIn returns the images that a page has by id.
func imagesIn(text []byte) (images []mdx.PlacedLink) {
	if !strings.Contains(string(text), "![") {
		return nil
	}
	isNoID := func(r rune) bool {
		return !strings.ContainsRune("-_", r) && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}
	for _, l := range mdx.PlacedLinks(text) {
		if isImageLine(text, l) && !strings.ContainsFunc(l.Target, isNoID) && !strings.HasPrefix(l.Target, mdx.PicturePrefix) {
			images = append(images, l)
		}
	}
	return images
}

// saveImages saves the images of the pages among some fetched files, and makes their texts name those. It returns each page's failure.
func (t *Tree) saveImages(files []*remoteFile) map[*remoteFile]error {
	if !t.Images {
		return nil
	}
	failures := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(vfs.MaxFetches)
	for i, file := range files {
		if file.fetched && strings.HasSuffix(file.path, kb.PageSuffix) {
			group.Go(func() error {
				file.data, failures[i] = t.withFiles(file.path, file.data)
				return nil
			})
		}
	}
	_ = group.Wait()
	byFile := map[*remoteFile]error{}
	for i, file := range files {
		byFile[file] = failures[i]
	}
	return byFile
}

// saveImage returns the name of an image's file, which it downloads if need be. An id's bytes never change.
func (t *Tree) saveImage(id string) (string, error) {
	t.images.list.Do(func() {
		entries, _ := vfs.ReadDir(t.OnDisk().Files(), ImagesDir) // There may be none yet.
		for _, entry := range entries {
			t.images.names.Store(savedID(ImagesDir+"/"+entry.Name()), func() (string, error) { return entry.Name(), nil })
		}
	})
	once, _ := t.images.names.LoadOrStore(id, sync.OnceValues(func() (string, error) { return t.downloadImage(id) }))
	return once.(func() (string, error))()
}

func (t *Tree) downloadImage(id string) (name string, err error) {
	if t.Download == nil {
		return "", errors.ErrUnsupported
	}
	body, err := t.Download(t.ctx, id)
	if err != nil {
		return "", err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return "", err
	}
	name = id + ".img"
	if format := publish.PictureFormat(data); format != "" {
		name = id + "." + format
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll("."+ImagesDir, 0o777); err != nil {
		return "", err
	}
	if err = t.folder(root, "image-"+id).Create("."+ImagesDir+"/"+name, 0o666, atomicfile.Synced(data)); errors.Is(err, fs.ErrExist) {
		err = nil // Another process was first.
	}
	return name, err
}
