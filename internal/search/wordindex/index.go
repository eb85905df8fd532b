package wordindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"
	"strings"

	"lx/internal/search/passage"
)

// ErrDamaged is the failure to read any part of an index.
var ErrDamaged = errors.New("the index is damaged")

// Storage is the bytes of an index. Its reads fail where they are damaged.
type Storage interface {
	Len() int
	// Read returns bytes that last as long as the storage.
	Read(from, to int) ([]byte, bool)
	// Copy is Read for a few bytes that are needed once. It may put them in buffer.
	Copy(from, to int, buffer *[]byte) ([]byte, bool)
}

// Source is some pages and the postings of their terms.
type Source interface {
	Pages() *Pages
	// Postings returns those of a term, in order.
	Postings(term string) ([]Posting, error)
	// PostingsFrom returns those of every term that starts with a character, as if they were one term.
	PostingsFrom(character string) ([]Posting, error)
}

// Index reads what a [Builder] wrote. It serves one goroutine.
type Index struct {
	storage Storage
	pages   Pages
	blocks  []byte
	// termsAt, entryEndsAt and entriesAt are offsets in the storage.
	termsAt, entryEndsAt, entriesAt int

	// block has the terms of the block last read, whose number is one less than blockNumber.
	block                       []byte
	blockNumber                 int
	blockBuffer, postingsBuffer []byte
	counts                      []Count
}

// Open reads the tables that every search needs.
func Open(storage Storage) (*Index, error) {
	footer, ok := storage.Read(storage.Len()-footerSize, storage.Len())
	if !ok {
		return nil, ErrDamaged
	}
	field := func(i int) int { return int(le.Uint32(footer[4*i:])) }
	blocks, units, pages := field(3), field(4), field(5)
	x, at := &Index{storage: storage, termsAt: field(0)}, field(0)+field(1)
	next := func(length int) []byte {
		table, intact := storage.Read(at, at+length)
		at, ok = at+length, ok && intact
		return table
	}
	x.blocks = next((blocks + 1) * blockEntry)
	x.pages = Pages{units: next(2 * units), unitEnds: next(4 * pages), lengths: next(4 * pages), sums: next(8 * pages)}
	x.entryEndsAt, x.entriesAt = at, at+4*pages
	if !ok {
		return nil, ErrDamaged
	}
	return x, nil
}

// Pages implements Source.
func (x *Index) Pages() *Pages { return &x.pages }

// Entry returns the id that a page was added under, and its outline unless it is short.
func (x *Index) Entry(page int) (id string, outline passage.Outline, err error) {
	ends, ok := x.storage.Copy(x.entryEndsAt+4*max(page-1, 0), x.entryEndsAt+4*page+4, &x.postingsBuffer)
	if !ok {
		return "", nil, ErrDamaged
	}
	from, to := 0, int(le.Uint32(ends[len(ends)-4:]))
	if page > 0 {
		from = int(le.Uint32(ends))
	}
	entry, ok := x.storage.Copy(x.entriesAt+from, x.entriesAt+to, &x.postingsBuffer)
	if !ok {
		return "", nil, ErrDamaged
	}
	name, outline, _ := bytes.Cut(entry, []byte{0})
	return string(name), bytes.Clone(outline), nil
}

// blockAt returns the offsets of a block's terms and of its postings.
func (x *Index) blockAt(block int) (terms, postings int) {
	entry := x.blocks[block*blockEntry+prefixSize:]
	return x.termsAt + int(le.Uint32(entry)), int(le.Uint32(entry[4:]))
}

// termsFrom visits the terms from first on, with the bounds of their postings, while visit returns true.
func (x *Index) termsFrom(first string, visit func(term []byte, from, to int) bool) error {
	var prefix [prefixSize]byte
	copy(prefix[:], first)
	count := len(x.blocks)/blockEntry - 1
	// Blocks that start with the same prefix may all have to be read, and so may the one before them.
	after := sort.Search(count, func(i int) bool { return string(x.blocks[i*blockEntry:][:prefixSize]) >= string(prefix[:]) })
	term := make([]byte, 0, 64)
	for block := max(after-1, 0); block < count; block++ {
		start, at := x.blockAt(block)
		if x.blockNumber != block+1 {
			end, _ := x.blockAt(block + 1)
			var ok bool
			if x.block, ok = x.storage.Copy(start, end, &x.blockBuffer); !ok {
				x.blockNumber = 0
				return ErrDamaged
			}
			x.blockNumber = block + 1
		}
		for rest := x.block; len(rest) > 0; {
			end := 2 + int(rest[1])
			term = append(term[:rest[0]], rest[2:end]...)
			length, size := binary.Uvarint(rest[end:])
			if string(term) >= first && !visit(term, at, at+int(length)) {
				return nil
			}
			rest, at = rest[end+size:], at+int(length)
		}
	}
	return nil
}

func eachPosting(stored []byte, visit func(Posting)) {
	for p, at := (Posting{}), 0; at < len(stored); {
		gap, size := uint64(stored[at]), 1
		if gap >= 0x80 {
			gap, size = binary.Uvarint(stored[at:])
		}
		at += size
		p.Unit, p.Count = p.Unit+uint32(gap>>1), once
		if gap&1 != 0 {
			p.Count = Count(stored[at])
			at++
		}
		visit(p)
	}
}

// Postings implements Source.
func (x *Index) Postings(wanted string) ([]Posting, error) {
	var start, end int
	err := x.termsFrom(wanted, func(term []byte, from, to int) bool {
		if string(term) == wanted {
			start, end = from, to
		}
		return false
	})
	stored, ok := x.storage.Copy(start, end, &x.postingsBuffer)
	if err != nil || !ok {
		return nil, ErrDamaged
	}
	list := make([]Posting, 0, len(stored))
	eachPosting(stored, func(p Posting) { list = append(list, p) })
	return list, nil
}

// PostingsFrom implements Source. The terms are neighbours, so one read gets them all.
func (x *Index) PostingsFrom(character string) ([]Posting, error) {
	var bounds []int
	err := x.termsFrom(character, func(term []byte, from, to int) bool {
		if !strings.HasPrefix(string(term), character) {
			return false
		}
		bounds = append(bounds[:max(len(bounds)-1, 0)], from, to)
		return true
	})
	if len(bounds) == 0 {
		return nil, err
	}
	stored, ok := x.storage.Copy(bounds[0], bounds[len(bounds)-1], &x.postingsBuffer)
	if err != nil || !ok {
		return nil, ErrDamaged
	}
	if x.counts == nil {
		x.counts = make([]Count, x.pages.UnitCount())
	}
	found := 0
	for i := 1; i < len(bounds); i++ {
		eachPosting(stored[bounds[i-1]-bounds[0]:bounds[i]-bounds[0]], func(p Posting) {
			if x.counts[p.Unit] == 0 {
				found++
			}
			x.counts[p.Unit] = x.counts[p.Unit].Plus(p.Count)
		})
	}
	list := make([]Posting, 0, found)
	for unit, count := range x.counts {
		if count != 0 {
			list = append(list, Posting{uint32(unit), count})
		}
	}
	clear(x.counts)
	return list, nil
}
