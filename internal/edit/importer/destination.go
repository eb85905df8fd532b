package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"lx/commands"
	"lx/internal/app/source"
	"lx/internal/edit/git"
	"lx/internal/edit/push"
	"lx/internal/search/link"
	"lx/internal/search/passage"
	"lx/kb"
	"lx/kb/merge"
	"lx/kb/publish"
	"lx/mdx"
	"lx/vfs"
)

// destination is the directory that an import fills, and what its source can hold.
type destination struct {
	source *source.Source
	// view has the source at its root.
	view *vfs.View
	dir  string
	// scope is the part of the source that has dir, and top the directory of that.
	scope, top string

	// suffix ends the name of every page, or is empty where files keep their names.
	suffix string
	// embeds says that a page holds its images, and links by address.
	embeds               bool
	holdsFiles, isServer bool
	// dirsArePages says that a directory can only hold the children of a page. madeForDirs has the pages that are made for that.
	dirsArePages bool
	madeForDirs  map[string]bool
	madeDirs     map[string]bool

	follower *commands.Follower
	stash    *publish.Stash
	download func(ctx context.Context, id string) (io.ReadCloser, error)
	// pictureIDs has a func() string for each of the source's images.
	pictureIDs sync.Map
}

func openDestination(ctx context.Context, s *source.Source, w *git.Workspace, dir string) (*destination, error) {
	d := &destination{source: s, dir: vfs.Clean(dir), holdsFiles: true, isServer: s.KB != nil, madeForDirs: map[string]bool{}, madeDirs: map[string]bool{}, stash: w.PictureStash(), download: w.Download}
	switch {
	case s.Write == source.WriteNone:
		return nil, fmt.Errorf("%s is read-only", s.Label)
	case s.Lexiang != nil, w.InWorktree():
		d.suffix, d.embeds = kb.PageSuffix, !w.InWorktree()
	case s.Profile != nil && !s.Profile.Has("create"):
		return nil, fmt.Errorf("%s has no create step, so it cannot make a page", s.Profile.File)
	case s.Profile != nil:
		d.suffix, d.holdsFiles, d.dirsArePages = s.Profile.PageSuffix(), s.Profile.HoldsFiles(), s.Profile.DirsArePages()
	}
	if d.suffix != "" && !passage.IsMarkdown(d.suffix) {
		return nil, fmt.Errorf("the pages of this source end in %s, and lx converts no Markdown to that", d.suffix)
	}
	table := vfs.NewTable()
	if err := table.Mount("/", s.Overlay); err != nil {
		return nil, err
	}
	d.view = table.View(ctx, "/").As(vfs.Role{Direct: true})
	d.follower = commands.NewFollower(d.view)
	// Of a directory that is not there yet, the nearest above it says whether it can be made.
	above := d.dir
	info, err := d.view.Stat(above)
	for ; errors.Is(err, os.ErrNotExist) && above != "/"; info, err = d.view.Stat(above) {
		above = path.Dir(above)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %s", dir, vfs.Reason(err))
	case !info.IsDir():
		return nil, fmt.Errorf("%s is not a directory; a page's children go in the directory of its name", dir)
	case vfs.IsReadOnly(info):
		return nil, fmt.Errorf("%s is not within a space; start it with a space's name, or give --space", dir)
	}
	file, err := s.Overlay.Bind(ctx).(*vfs.Overlay).Draft(above)
	d.scope, d.top = file.Scope, push.NewDrafts(ctx, s.Overlay).Rooted(file.Scope, "/")
	return d, err
}

// placeOf returns the path for a file, given its path from the top of the folder.
func (d *destination) placeOf(name string, isPage bool) string {
	if d.suffix != "" {
		name = norm.NFC.String(name) // A title is searched for as it is typed, and not as macOS stores it.
	}
	if isPage && d.suffix != "" {
		name = strings.TrimSuffix(name, path.Ext(name)) + d.suffix
	}
	return path.Join(d.dir, name)
}

func (d *destination) has(name string) bool {
	_, err := d.view.Lstat(name)
	return err == nil
}

// makeDir makes a directory and those above it. isComing reports whether the import has a file for a path.
func (d *destination) makeDir(dir string, isComing func(string) bool) error {
	if d.madeDirs[dir] || d.has(dir) {
		d.madeDirs[dir] = true
		return nil
	} else if err := d.makeDir(path.Dir(dir), isComing); err != nil {
		return err
	}
	if page := dir + d.suffix; d.dirsArePages && !isComing(page) && !d.has(page) {
		if err := d.create(page, nil); err != nil {
			return err
		}
		d.madeForDirs[page] = true
	}
	return d.view.Mkdir(dir, 0o777)
}

func (d *destination) create(name string, data []byte) error {
	file, err := d.view.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// asStored returns a converted page as the source would show it after a push, beside the
// page that it shows now. Only so can the two be compared. A link to a new draft stays a path.
func (d *destination) asStored(name string, text, current []byte) ([]byte, error) {
	var edits []mdx.Edit
	for _, l := range mdx.PlacedLinks(text) {
		ref := link.Parse(l.Link)
		to, err := d.follower.Follow(name, ref)
		if err != nil {
			return nil, err
		} else if to == "" || l.End == 0 || l.Kind == mdx.WikiLink {
			continue
		}
		if address, err := d.view.URL(to); err == nil {
			edits = append(edits, link.Inline(text, l, address+anchorFor(l, ref), false))
		} else if !errors.Is(err, vfs.ErrUnpushed) && !errors.Is(err, errors.ErrUnsupported) {
			return nil, err
		}
	}
	blocks, err := mdx.ParseLinkingImages(mdx.Apply(text, edits))
	if err != nil {
		return nil, err
	}
	live := merge.ParseBase(current)
	if blocks, err = d.source.Fit(live, blocks); err != nil {
		return nil, err
	}
	d.adoptValues(blocks, live)
	return mdx.Render(blocks), nil
}

// adoptValues gives blocks what the source has filled in for those that it has too: an image's id, and a language.
func (d *destination) adoptValues(blocks, live []*mdx.Block) {
	languages, images := map[string][]string{}, map[string][]string{}
	hasPictures := false
	for b := range mdx.All(blocks) {
		hasPictures = hasPictures || strings.HasPrefix(b.FileID, mdx.PicturePrefix)
	}
	for b := range mdx.All(live) {
		if b.Type == mdx.Code {
			languages[b.Text.String()] = append(languages[b.Text.String()], b.Language)
		} else if b.Type == mdx.Image && hasPictures {
			id := d.pictureID(b.FileID)
			images[id] = append(images[id], b.FileID)
		}
	}
	for b := range mdx.All(blocks) {
		if same := images[b.FileID]; b.Type == mdx.Image && len(same) > 0 {
			images[b.FileID], b.FileID = same[1:], same[0]
		} else if same := languages[b.Text.String()]; b.Type == mdx.Code && len(same) > 0 {
			languages[b.Text.String()], b.Language = same[1:], cmp.Or(b.Language, same[0])
		}
	}
}

// pictureID returns the id that an image of the source would have as a picture. One that cannot be downloaded counts as another.
func (d *destination) pictureID(fileID string) string {
	if strings.HasPrefix(fileID, mdx.PicturePrefix) || d.download == nil {
		return fileID
	}
	once, _ := d.pictureIDs.LoadOrStore(fileID, sync.OnceValue(func() string {
		body, err := d.download(d.view.Context(), fileID)
		if err != nil {
			return fileID
		}
		defer body.Close()
		data, err := io.ReadAll(body)
		if err != nil {
			return fileID
		}
		return publish.PictureID(data)
	}))
	return once.(func() string)()
}
