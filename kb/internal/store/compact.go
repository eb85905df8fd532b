package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"time"

	"lx/internal/base/mapped"
)

// segmentTexts is the size at which a segment stops growing. It bounds the
// memory and the time of one compaction.
const segmentTexts = 16 << 20

// compaction turns the log and the catalog into a new catalog. It needs the store's lock.
type compaction struct {
	*Store
	ctx   context.Context
	start time.Time
	// files is nil unless the texts are a folder's.
	files *Files

	parents     map[string]position
	listingTree listingTree
	texts       map[string]*keptText
	// earlier has the earlier copies that are kept. superseded has, for each row that now borrows a newer text, its new one if any.
	earlier    []record
	superseded map[string][]byte
	// segments is the names of the new catalog's segments, and documents their total count.
	segments  []string
	documents int
}

type keptText struct {
	id string
	Stamp
	copy Copy
	// size is the length that was indexed, and binary as in a document.
	size     int
	binary   bool
	position position
	// segment and document say where the text is, unless it is still in the log.
	segment  *segment
	document int
	// number is the document's place in the new catalog, or -1 if it is not kept.
	number int
}

func (s *Store) compact() {
	if !s.ForFolder {
		_ = s.compactWith(&compaction{Store: s, ctx: context.Background()}) // The log still has everything.
	}
}

func (s *Store) compactWith(c *compaction) error {
	nonce := rand.Text()
	c.start = time.Now()
	defer func() { s.compactionTime = time.Since(c.start) }()
	c.gather()
	if c.files != nil {
		c.gatherFiles()
	}
	if s.Lender != nil {
		c.borrow()
	}
	c.earlier = c.keptEarlier()
	err := c.writeSegments()
	if err == nil {
		err = writeCatalog(s.path(catalogName(nonce)), c.records)
	}
	if err == nil && s.catalog != nil && !s.catalog.intact() {
		// What was read before the damage showed cannot be trusted either.
		s.install(nil, nil, false)
		return s.compactWith(&compaction{Store: s, ctx: c.ctx, files: c.files})
	}
	if err == nil {
		err = s.replaceLog([]byte(headerStart + nonce + "\n"))
	}
	s.postponed = s.logLength
	if err == nil {
		s.postponed = 0
		s.refresh()
	}
	_ = s.removeAllBut(s.filesInUse())
	for _, file := range s.mapped {
		mapped.Shed(file.mapping)
	}
	return err
}

// merged returns the live records of one kind, those of the log last.
func (s *Store) merged(k kind) (records []record) {
	for r := range s.catalog.all(k) {
		if _, replaced := s.recent[r.key]; !replaced {
			records = append(records, r)
		}
	}
	for recent, value := range s.recent {
		if recent.kind == k && len(value) > 0 {
			records = append(records, record{recent, value})
		}
	}
	return records
}

func (c *compaction) reachable(id string) bool {
	_, held := c.parents[id]
	return held || strings.HasPrefix(id, "/")
}

// gather finds the listings and texts that a root leads to.
func (c *compaction) gather() {
	all := c.merged(kindListing)
	if c.lending {
		all = c.stillLent(all)
	}
	c.listingTree = listingTreeOf(all)
	c.parents = map[string]position{}
	for _, r := range all { // In this order, a moved row's newer listing wins.
		if _, reached := c.listingTree.numbers[r.id]; reached {
			addParents(c.parents, r.id, r.value)
		}
	}
	c.texts = make(map[string]*keptText, len(c.parents))
	for _, r := range c.merged(kindText) {
		position, held := c.parents[r.id]
		if !held {
			continue
		}
		stamp, data := decodeStamp(r.value)
		text, intact := &keptText{id: r.id, Stamp: stamp, copy: Copy{span{unchecked: data}}, size: len(data), position: position, number: -1}, true
		if _, inLog := c.recent[r.key]; !inLog {
			text.segment, text.document = c.catalog.document(u32(data, 0))
			text.copy, intact = text.segment.text(text.document)
			text.size, text.binary = text.segment.size(text.document), text.segment.isBinary(text.document)
			if u32(data, 1) != c.nameSum(position) {
				text.segment = nil // Its words in the index include those of its old name.
			}
		}
		if intact {
			c.texts[r.id] = text
		}
	}
}

func (c *compaction) listing(at position) *Listing {
	return c.listingTree.inOrder[c.listingTree.numbers[at.listingID]].listing
}

// row returns a row with its Name.
func (c *compaction) row(at position) Row {
	row, _ := c.listing(at).Row(at.row)
	row.Name = string(c.listing(at).Name(at.row))
	return row
}

func (c *compaction) nameSum(at position) int {
	return int(crc32.ChecksumIEEE(c.listing(at).Name(at.row)))
}

// load returns a text as it is to be indexed.
func (c *compaction) load(text *keptText) (document, bool) {
	row := c.row(text.position)
	if c.files == nil || text.binary {
		stored, ok := text.copy.Bytes()
		if text.binary {
			return document{id: text.id, name: row.Name, stored: stored, binary: true}, ok
		}
		return document{id: text.id, name: row.Name, data: stored, stored: stored}, ok
	}
	if c.ctx.Err() != nil {
		return document{}, false
	}
	data, ok := c.files.Read(row)
	if !ok {
		return document{}, false
	}
	d := folderDocument(c.ctx, text.id, row.Name, data)
	return d, c.ctx.Err() == nil
}

// writeSegments numbers the texts. It rewrites, with those of the log, any
// segment that is damaged, mostly dead, or small beside what is newer, so each
// text is rewritten a logarithmic number of times. Past the limit the oldest go.
func (c *compaction) writeSegments() error {
	bySegment, live := map[*segment][]*keptText{}, map[*segment]int{}
	for _, text := range c.texts {
		bySegment[text.segment] = append(bySegment[text.segment], text)
		live[text.segment] += text.size
	}
	var old, kept []*segment
	room := c.limit
	if c.catalog != nil {
		old, room = c.catalog.segments, room-int64(len(c.catalog.file.mapping))
	}
	for _, r := range c.earlier {
		if _, inLog := c.recent[r.key]; inLog {
			room -= int64(len(r.value))
		}
	}
	moving, size := bySegment[nil], live[nil]
	room -= c.cost(size)
	for _, segment := range slices.Backward(old) {
		if ifBorrowed(segment) != nil {
			continue
		}
		small := len(kept) == 0 && live[segment] <= 2*size && size+live[segment] <= segmentTexts
		room -= int64(len(segment.file.mapping))
		switch {
		case room < 0:
		case small || segment.file.damaged.Load() || 2*live[segment] < segment.totalSize:
			moving, size = append(moving, bySegment[segment]...), size+live[segment]
		default:
			kept = append(kept, segment)
		}
	}
	for segment := range bySegment {
		if ifBorrowed(segment) != nil {
			kept = append(kept, segment)
		}
	}
	for _, segment := range slices.Backward(kept) {
		for _, text := range bySegment[segment] {
			text.number = c.documents + text.document
		}
		c.segments, c.documents = append(c.segments, segment.name), c.documents+segment.count
	}
	return c.rewrite(moving, room+c.cost(live[nil]))
}

// cost is about the most room that new texts of some size take, with their index.
func (c *compaction) cost(size int) int64 {
	if c.files != nil {
		return int64(size)
	}
	return 2 * int64(size)
}

// rewrite puts texts in new segments, in the order that a walk reads them. Those
// of the log stop at room bytes.
func (c *compaction) rewrite(texts []*keptText, room int64) error {
	slices.SortFunc(texts, func(a, b *keptText) int {
		return cmp.Or(cmp.Compare(a.position.listingID, b.position.listingID), cmp.Compare(a.position.row, b.position.row))
	})
	room = max(room, c.limit/2)
	for len(texts) > 0 {
		var documents []document
		for size := 0; len(texts) > 0 && size < segmentTexts; texts = texts[1:] {
			text := texts[0]
			if text.segment == nil {
				room -= c.cost(text.size)
			}
			if room < 0 && text.segment == nil {
				continue
			}
			if d, ok := c.load(text); ok {
				text.number = c.documents + len(documents)
				documents, size = append(documents, d), size+d.size()
			}
		}
		name := "texts-" + rand.Text()
		if err := writeSegment(c.path(name), documents); err != nil {
			return err
		}
		c.segments, c.documents = append(c.segments, name), c.documents+len(documents)
	}
	return nil
}

// records yields the new catalog, with what is read together side by side.
func (c *compaction) records(yield func(record) bool) {
	// writeCatalog takes every record, so the result of yield does not matter.
	emit := func(k kind, id string, value []byte) { yield(record{key{k, id}, value}) }
	emit(kindSegments, "", []byte(strings.Join(c.segments, "\n")))
	for _, k := range []kind{kindChecked, kindNote, kindEdited} {
		for _, r := range c.merged(k) {
			if c.reachable(r.id) && (k != kindEdited || timeAt(r.value).After(c.parents[r.id].version)) {
				yield(r)
			}
		}
	}
	var ids []string
	var tree []byte
	owners := make([]byte, 4*c.documents)
	for number, b := range c.listingTree.inOrder {
		links, held, summary := c.link(number, owners)
		emit(kindLinks, b.id, links)
		ids, tree = append(ids, held...), summary.appendTo(tree)
	}
	emit(kindTree, "", tree)
	emit(kindOwners, "", owners)
	for _, b := range c.listingTree.inOrder {
		yield(b.record)
	}
	var value []byte
	for _, id := range ids {
		if text := c.texts[id]; text != nil && text.number >= 0 {
			value = appendU32(text.appendTo(value[:0]), text.number, c.nameSum(text.position))
			emit(kindText, id, value)
		}
	}
	for _, id := range ids {
		value = append(appendU32(value[:0], c.parents[id].row), c.parents[id].listingID...)
		emit(kindParent, id, value)
	}
	for _, r := range append(c.keptEvents(), c.earlier...) {
		yield(r)
	}
}

// link returns the kindLinks record of a listing, the ids that it is the parent
// of, and its entry in the tree. It enters the listing's documents in owners.
func (c *compaction) link(number int, owners []byte) (links []byte, held []string, summary node) {
	b := c.listingTree.inOrder[number]
	listing := b.listing
	summary = node{checked: c.checked(b.id), end: b.end, oldest: math.MaxUint32}
	links = appendU32(make([]byte, 0, 4+8*listing.Len()), number)
	for i := range listing.Len() {
		row, _ := listing.Row(i)
		holds := c.parents[row.ID].listingID == b.id && c.parents[row.ID].row == i
		if holds {
			held = append(held, row.ID)
		}
		text, visible := c.texts[row.ID], listing.Name(i)[0] != '.'
		switch child, listed := c.listingTree.numbers[row.ID]; {
		case visible && listed && c.listingTree.inOrder[child].parent == number:
			links = appendU32(links, child+1, 0)
		case visible && holds && text != nil && text.number >= 0 && text.Settled && text.Version.Equal(c.version(row.ID, row.Version)):
			fetched := uint32(text.Fetched.Unix())
			links = le.AppendUint32(appendU32(links, text.number), fetched)
			le.PutUint32(owners[4*text.number:], uint32(number+1))
			summary.oldest, summary.newest = min(summary.oldest, fetched), max(summary.newest, fetched)
		default:
			links, summary.oldest = appendU32(links, 0, 0), 0
		}
	}
	return links, held, summary
}
