package store

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"lx/internal/search/wordindex"
	"lx/vfs"
)

// lookup puts a query to one segment's index. Where that is damaged it admits more.
type lookup struct {
	*segment
	buffer []byte
	// lineParts has the parts that the query's QueryLine admits, if it has one.
	lineParts bitset
}

// documents leaves out what a QueryID admits, which is not the segment's to know.
func (l *lookup) documents(query vfs.Query) bitset {
	switch query.Op {
	case vfs.QueryLine:
		parts := l.partsWith(query.Sub[0])
		if l.lineParts.words != nil {
			parts.unite(l.lineParts)
		}
		l.lineParts = parts
		return l.owners(parts)
	case vfs.QueryWord:
		return l.documentsWithWord(query.Text)
	case vfs.QueryText:
		admitted := newBitset(l.count, true)
		for line := range strings.SplitSeq(query.Text, "\n") {
			admitted.intersect(l.owners(l.partsHolding(line)))
		}
		return admitted
	}
	return combine(query, l.count, l.documents)
}

func (l *lookup) documentsWithWord(term string) bitset {
	index, err := wordindex.Open(wordStorage{l.words})
	var postings []wordindex.Posting
	if err == nil {
		postings, err = index.Postings(term)
	}
	admitted, document := newBitset(l.count, err != nil), 0
	for _, posting := range postings {
		document = index.Pages().Of(posting.Unit, document)
		admitted.add(document)
	}
	return admitted
}

func (l *lookup) partsWith(query vfs.Query) bitset {
	if query.Op == vfs.QueryText {
		return l.partsHolding(query.Text)
	}
	return combine(query, l.partCount, l.partsWith)
}

// combine joins what admit says of each of a query's Sub.
func combine(query vfs.Query, size int, admit func(vfs.Query) bitset) bitset {
	admitted := newBitset(size, query.Op != vfs.QueryOr && query.Op != vfs.QueryID)
	for _, sub := range query.Sub {
		switch {
		case query.Op != vfs.QueryOr:
			admitted.intersect(admit(sub))
		case sub.Op != vfs.QueryID:
			admitted.unite(admit(sub))
		}
	}
	return admitted
}

// owners returns the documents that some parts are of, and those that have no trigrams.
func (l *lookup) owners(parts bitset) bitset {
	owners := l.binaryDocuments()
	if parts.count() == 0 {
		return owners
	}
	ends, ok := l.partEnds.bytes()
	if !ok {
		return newBitset(l.count, true)
	}
	document := 0
	for part := range parts.all {
		for u32(ends, document) <= part {
			document++
		}
		owners.add(document)
	}
	return owners
}

// enoughTrigrams is where reading one more list stops paying.
const enoughTrigrams = 12

// partsHolding returns the parts that have the rarest trigrams of text.
func (l *lookup) partsHolding(text string) bitset {
	var lists []span
	eachBucket(text, l.bucketBits, func(bucket uint32) {
		l.buffer = l.buffer[:0]
		if ends, ok := l.postingEnds.endsOf(int(bucket)).readCopy(&l.buffer); ok {
			lists = append(lists, l.postings.cut(bounds(ends)))
		}
	})
	slices.SortFunc(lists, func(a, b span) int { return cmp.Compare(a.len(), b.len()) })
	admitted, parents := newBitset(l.partCount, true), newBitset(l.partCount, false)
	for _, list := range lists[:min(len(lists), enoughTrigrams)] {
		l.buffer = l.buffer[:0]
		gaps, ok := list.readCopy(&l.buffer)
		if !ok {
			continue
		}
		clear(parents.words)
		for part := -1; len(gaps) > 0; {
			gap, size := binary.Uvarint(gaps)
			part, gaps = part+int(gap), gaps[size:]
			parents.add(part)
		}
		admitted.intersect(parents)
		if admitted.count() == 0 {
			break
		}
	}
	return admitted
}

// excerpts reads the runs of a document's parts that are in wanted.
func (s *segment) excerpts(document int, wanted bitset, into *vfs.Excerpts) bool {
	into.Runs, into.Buffer = into.Runs[:0], into.Buffer[:0]
	first, end, ok := s.partEnds.item(document)
	for part := first; ok && part < end; part++ {
		from := part
		for part < end && wanted.has(part) {
			part++
		}
		if part == from {
			continue
		}
		text, found := s.text(document)
		places, intact := s.parts.read(8*from, 8*min(part+1, end))
		if !found || !intact {
			return false
		}
		run, stop := vfs.Excerpt{Offset: u32(places, 0), Lines: u32(places, 1)}, text.Len()
		if part < end {
			stop = u32(places, 2*(part-from))
		}
		run.Text, ok = text.span.cut(run.Offset, stop).readCopy(&into.Buffer)
		into.Runs = append(into.Runs, run)
	}
	return ok
}
