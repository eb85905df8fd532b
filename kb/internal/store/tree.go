package store

import (
	"strings"
	"time"
)

// node is what the catalog's tree says of one listing, so that a search can
// pass over a directory and all below it without reading their listings. It is
// stored as an i64 and three u32.
type node struct {
	checked time.Time
	// end is the number of the first listing that is not below this one.
	end int
	// oldest and newest bound the Unix times at which the texts of its rows were
	// fetched. With a row that is neither linked nor a listed directory, oldest is 0.
	oldest, newest uint32
}

const nodeSize = 20

func (n node) appendTo(tree []byte) []byte {
	return le.AppendUint32(le.AppendUint32(appendU32(appendTime(tree, n.checked), n.end), n.oldest), n.newest)
}

func nodeAt(tree []byte, number int) node {
	data := tree[number*nodeSize:]
	return node{timeAt(data), u32(data, 2), le.Uint32(data[12:]), le.Uint32(data[16:])}
}

// listingTree is the listings that the roots lead to, numbered in the order of a walk.
type listingTree struct {
	inOrder []treeListing
	numbers map[string]int
}

type treeListing struct {
	record
	listing *Listing
	// parent is the listing through which the walk first came, and end as in a node.
	parent, end int
}

func listingTreeOf(listings []record) listingTree {
	byID := make(map[string]record, len(listings))
	for _, r := range listings {
		byID[r.id] = r
	}
	b := listingTree{numbers: make(map[string]int, len(listings))}
	var visit func(id string, parent int)
	visit = func(id string, parent int) {
		r, listed := byID[id]
		if _, seen := b.numbers[id]; seen || !listed {
			return
		}
		number := len(b.inOrder)
		listing, _ := decodeListing(span{unchecked: r.value})
		b.numbers[r.id] = number
		b.inOrder = append(b.inOrder, treeListing{record: r, listing: listing, parent: parent})
		for i := range listing.Len() {
			row, _ := listing.Row(i)
			visit(row.ID, number)
		}
		b.inOrder[number].end = len(b.inOrder)
	}
	for _, r := range listings {
		if strings.HasPrefix(r.id, "/") {
			visit(r.id, -1)
		}
	}
	return b
}

// listingNumber returns the place in the tree of the listing with an id.
func (c *catalog) listingNumber(id string) (int, bool) {
	links, _ := c.get(key{kindLinks, id})
	number, ok := links.read(0, 4)
	if !ok {
		return 0, false
	}
	return u32(number, 0), true
}
