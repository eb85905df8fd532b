package doctor

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/mdx"
)

func (t *trial) pageProbes() []probe {
	return []probe{{"describe", t.describe}, {"list", t.list}, {"empty page", t.startsEmpty}}
}

func (t *trial) entryProbes() []probe {
	return []probe{
		{"edit time", t.editTime},
		{"change feed", t.feed},
		{"import page", t.importPage},
		{"rename, move", t.renameAndMove},
		{"upload", t.upload},
		{"audio", t.uploadAudio},
		{"video", t.sendVideo},
		{"paging", t.paging},
		{"search", func() error { return t.search(false) }},
		{"semantic", func() error { return t.search(true) }},
	}
}

// keep notes an entry for the clean-up.
func (t *trial) keep(entry kb.Entry, err error) (kb.Entry, error) {
	if err == nil {
		t.made = append(t.made, entry)
	}
	return entry, err
}

func (t *trial) describe() error {
	err := t.await(func() error {
		described, err := t.Backend.Entry(t.ctx, t.page.ID)
		if err == nil {
			t.page = described
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case t.page.Kind != kb.Page || t.page.Target == "" || t.page.ParentID != t.space.RootID:
		return errors.New("the page's entry lacks its entry_type, target_id or parent_id")
	}
	above, err := t.Backend.Ancestors(t.ctx, t.page.ID)
	return unless(has(above, t.space.Root()), "the page's parents do not include the space's root", withoutMessage(err))
}

func (t *trial) list() error {
	return t.await(func() error {
		siblings, err := t.Backend.Children(t.ctx, t.space.Root())
		return unless(has(siblings, t.page), "the new page is not among its parent's children", withoutMessage(err))
	})
}

func (t *trial) startsEmpty() error {
	page, err := t.Backend.Blocks(t.ctx, t.page.ID)
	if err == nil && len(page) > 0 {
		return difference("a new page comes with blocks in it")
	}
	return err
}

// editTime checks what tells the cache that a page has changed.
func (t *trial) editTime() error {
	before, err := t.Backend.Entry(t.ctx, t.page.ID)
	if err == nil {
		err = t.Sleep(t.ctx, 1100*time.Millisecond) // Times are whole seconds.
	}
	if err == nil {
		_, err = t.paragraphs(1)
	}
	if err != nil {
		return err
	}
	return t.await(func() error {
		after, err := t.Backend.Entry(t.ctx, t.page.ID)
		return unless(after.EditedAt.After(before.EditedAt), "a write of blocks does not move edited_at, so a cached page can be a day old; use --max-age 0", err)
	})
}

func (t *trial) feed() error {
	_, err := t.retry(func() error {
		changes, err := t.Backend.Changes(t.ctx, t.space.ID, t.started.Add(-time.Minute))
		if err == nil && !has(changes.Edited, t.page) {
			return difference("it does not report the page, so an edit can take 10 minutes to show")
		}
		return withoutMessage(err)
	})
	return err
}

func (t *trial) importPage() error {
	imported, err := t.keep(t.client.ImportPage(t.ctx, t.page.ID, "imported", quoteSource))
	if errors.Is(err, errors.ErrUnsupported) {
		return difference("the server has no tool for it, so a new page cannot be made with a quote")
	} else if err != nil {
		return err
	}
	return t.await(func() error {
		page, err := t.Backend.Blocks(t.ctx, imported.ID)
		return unless(len(page) == 1 && isQuote(page[0]) && mdx.Equal(page, mdx.Import([]byte(quoteSource))), "an imported quote does not read back as one quote block", err)
	})
}

func (t *trial) renameAndMove() error {
	const name = "renamed 名字"
	folder, err := t.keep(t.client.CreateFolder(t.ctx, t.page.ID, "folder"))
	if err != nil {
		return err
	}
	page, err := t.keep(t.client.CreatePage(t.ctx, t.page.ID, "page"))
	if err == nil {
		err = t.client.RenameEntry(t.ctx, page.ID, name)
	}
	if err == nil {
		err = t.client.MoveEntry(t.ctx, page.ID, folder.ID)
	}
	if err != nil {
		return err
	}
	return t.await(func() error {
		children, err := t.Backend.Children(t.ctx, folder)
		return unless(len(children) == 1 && children[0].ID == page.ID && children[0].Name == name, "the server reports success, but the page is not in its new place under its new name", err)
	})
}

func (t *trial) download(fileID string, want []byte) error {
	var viewOnly bool
	err := t.await(func() error {
		body, err := t.client.DownloadFile(t.ctx, fileID)
		if err != nil {
			viewOnly = errors.Is(err, kb.ErrViewOnly)
			return err
		}
		defer body.Close()
		got, err := io.ReadAll(io.LimitReader(body, int64(len(want))+1))
		return unless(bytes.Equal(got, want), "the file downloads with other bytes than were uploaded", err)
	})
	if viewOnly {
		return difference("this user may not download files here, so lx reads only their text, and cannot copy them")
	}
	return err
}

func (t *trial) upload() error {
	const name = "table.csv"
	revised := []byte("a,b\n1,2\n")
	file, err := t.keep(t.client.UploadFile(t.ctx, t.page.ID, name, []byte("a,b\n")))
	if err == nil {
		_, err = t.client.UploadRevision(t.ctx, file, name, revised)
	}
	if err != nil {
		return err
	}
	err = t.await(func() error {
		size, err := t.Backend.Size(t.ctx, file)
		return unless(size == int64(len(revised)), "the file does not have the size of its new revision", err)
	})
	if err != nil {
		return err
	}
	if _, err := t.Backend.Text(t.ctx, file); err != nil && !errors.Is(err, kb.ErrNotExtracted) {
		return err
	}
	return t.download(file.Target, revised)
}

func (t *trial) uploadAudio() error {
	_, err := t.keep(t.client.UploadFile(t.ctx, t.page.ID, "silence.wav", silence()))
	return err
}

// silence is a second of it as a WAV file: one channel of 16-bit samples.
func silence() []byte {
	const rate, size = 8000, 2 * 8000
	var file bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + size), []byte("WAVEfmt "), uint32(16), uint16(1), uint16(1),
		uint32(rate), uint32(size), uint16(2), uint16(16), []byte("data"), uint32(size), make([]byte, size),
	} {
		_ = binary.Write(&file, binary.LittleEndian, field) // Each field has a fixed size.
	}
	return file.Bytes()
}

// sendVideo makes no entry, as its bytes are no film that the service could convert.
func (t *trial) sendVideo() error {
	content := bytes.NewReader(make([]byte, 1024))
	_, err := t.client.SendFile(t.ctx, lexiang.Upload{ParentID: t.page.ID, Name: "blank.mp4", Content: io.NewSectionReader(content, 0, content.Size())})
	return err
}

func (t *trial) paging() error {
	return t.await(func() error {
		whole, err := t.Backend.Children(t.ctx, t.page)
		if err != nil {
			return err
		}
		data, err := t.client.CallAll(t.ctx, "entry_list_children", lexiang.Args{"parent_id": t.page.ID, "limit": 1})
		var paged struct{ Entries []kb.Entry }
		if err == nil {
			err = json.Unmarshal(data, &paged)
		}
		complete := !slices.ContainsFunc(whole, func(e kb.Entry) bool { return !has(paged.Entries, e) })
		return unless(complete, "a list that is read an entry at a time lacks some of them", err)
	})
}

// search expects no hit, as the index may take any time to learn of the page.
func (t *trial) search(semantic bool) error {
	_, err := t.Backend.Search(t.ctx, kb.Search{Words: "lx write test", SpaceID: t.space.ID, Semantic: semantic, Limit: 1})
	if errors.Is(err, errors.ErrUnsupported) {
		return difference("the server has no tool for it; 'lx sync' lets 'search' work without")
	}
	return withoutMessage(err)
}
