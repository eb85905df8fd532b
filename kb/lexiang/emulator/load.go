package emulator

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// undated stands for the time of files that have none, such as embedded ones.
const undated = 1780000000

// headStart ages what the server starts with, since a client rightly distrusts a page edited moments ago.
const headStart = time.Hour

// item is a file or folder to be served.
type item struct {
	fs.FileInfo
	path string
}

func (i item) moment() moment {
	if i.ModTime().Unix() <= 0 {
		return moment{now: time.Unix(undated, 0)}
	}
	return moment{now: i.ModTime().Add(-headStart)}
}

func (l *library) load(content fs.FS, looseName string) error {
	files, folders, err := listItems(content, ".")
	if err != nil {
		return err
	}
	for _, folder := range folders {
		space := l.addSpace(idOf("space:"+folder.path), defaultTeam, folder.Name(), folder.moment().now)
		if err := l.loadFolder(content, space.root, folder.path); err != nil {
			return err
		}
	}
	if len(files) > 0 {
		l.loadFiles(content, l.addSpace(idOf("space:."), defaultTeam, looseName, files[0].moment().now).root, files)
	}
	return nil
}

func (l *library) loadFolder(content fs.FS, parent *node, dir string) error {
	files, folders, err := listItems(content, dir)
	if err != nil {
		return err
	}
	l.loadFiles(content, parent, files)
	pages := map[string]*node{}
	for _, child := range slices.Backward(parent.children) {
		if child.kind == typePage {
			pages[child.name] = child
		}
	}
	for _, folder := range folders {
		owner := pages[folder.Name()]
		if owner == nil {
			owner = l.add(parent, idOf("entry:"+folder.path), typeFolder, folder.Name(), folder.moment())
		}
		if err := l.loadFolder(content, owner, folder.path); err != nil {
			return err
		}
	}
	return nil
}

func (l *library) loadFiles(content fs.FS, parent *node, files []item) {
	for _, file := range files {
		id, at := idOf("entry:"+file.path), file.moment()
		read := func() ([]byte, error) { return fs.ReadFile(content, file.path) }
		if title, ok := pageTitle(file.Name()); ok {
			n := l.add(parent, id, typePage, title, at)
			n.page = markdownPage(n.target, read)
		} else {
			l.addFile(parent, id, file.Name(), &revision{id: idOf("revision:" + id + at.now.UTC().String()), size: file.Size(), created: at.now, read: read}, at)
		}
	}
}

func pageTitle(name string) (title string, isPage bool) {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension), strings.EqualFold(extension, ".md") || strings.EqualFold(extension, ".mdx")
}

// listItems leaves out hidden names other than pages', and links, which could lead out of the folder or in circles.
func listItems(content fs.FS, dir string) (files, folders []item, err error) {
	entries, err := fs.ReadDir(content, dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if _, isPage := pageTitle(entry.Name()); strings.HasPrefix(entry.Name(), ".") && !isPage {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, nil, err
		}
		if found := (item{info, path.Join(dir, entry.Name())}); info.IsDir() {
			folders = append(folders, found)
		} else if info.Mode().IsRegular() {
			files = append(files, found)
		}
	}
	return files, folders, nil
}
