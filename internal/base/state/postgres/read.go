package postgres

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5"

	"lx/internal/base/state"
)

func (h *holder) Look() error {
	var last *look
	if err := h.db.ask(func(batch *pgx.Batch) { last = h.memory.look(batch) }); err != nil {
		h.memory.outdate("", nil)
		return err
	}
	h.memory.learn(last)
	return nil
}

func (h *holder) Read(name string) ([]byte, error) {
	data, _, err := h.tail(name, nil, 0)
	return data, err
}

func (h *holder) Tail(name string, header []byte, offset int64) ([]byte, bool, error) {
	data, same, err := h.tail(name, header, offset)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, len(header) > 0, nil
	}
	return data, !same, err
}

// tailSQL gives a row for each part from the one that holds the offset, or for every part if the header differs.
const tailSQL = `
	WITH found AS MATERIALIZED (
		SELECT size, stamp, coalesce(size >= $3::bigint AND $2::bytea = (
			SELECT string_agg(substring(bytes FOR length($2) - start::integer), '' ORDER BY start)
			FROM lx_parts WHERE name = $1 AND start < length($2)), false) AS same
		FROM lx_names WHERE name = $1)
	SELECT same, size, stamp, coalesce(start, size), bytes FROM found LEFT JOIN LATERAL (
		SELECT start, bytes FROM lx_parts WHERE name = $1 AND NOT (same AND size = $3) AND start >=
			CASE WHEN same THEN (SELECT max(start) FROM lx_parts WHERE name = $1 AND start <= $3) ELSE 0 END
	) AS parts ON true ORDER BY start`

func (h *holder) tail(name string, header []byte, offset int64) (data []byte, same bool, err error) {
	if known, ok := h.memory.recall(name); ok {
		same = len(header) > 0 && known.size >= offset && bytes.HasPrefix(known.head, header)
		switch whole := int64(len(known.head)) == known.size; {
		case known.stamp == missing:
			return nil, false, fs.ErrNotExist
		case same && offset == known.size:
			return nil, true, nil
		case whole && !same:
			return bytes.Clone(known.head), false, nil
		}
	}
	var seen sight
	err = h.db.ask(func(batch *pgx.Batch) {
		var start int64
		var part []byte
		data, seen = nil, sight{}
		forEach(batch.Queue(tailSQL, name, header, offset), []any{&same, &seen.size, &seen.stamp, &start, &part}, func() {
			from := offset
			if !same {
				from = 0
			}
			if data == nil {
				data = make([]byte, 0, seen.size-from)
			}
			data = append(data, part[max(from-start, 0):]...)
		})
	})
	if err != nil {
		h.memory.outdate("", nil)
		return nil, false, h.noted(err)
	}
	if seen.head = data; same {
		seen.head = header
	}
	h.memory.outdate(name, &seen)
	if seen.stamp == missing {
		return nil, false, fs.ErrNotExist
	}
	return data, same, nil
}

// ask is for the reads that are not remembered.
func (h *holder) ask(queue func(*pgx.Batch)) error {
	defer h.memory.outdate("", nil)
	return h.noted(h.db.ask(queue))
}

func (h *holder) Stat(name string) (info state.Info, err error) {
	found := false
	err = h.ask(func(batch *pgx.Batch) {
		forEach(batch.Queue(`SELECT size, modified FROM lx_names WHERE name = $1`, name), []any{&info.Size, &info.Modified}, func() { found = true })
	})
	if err == nil && !found {
		err = fs.ErrNotExist
	}
	return info, err
}

// inStoreSQL has the names in a range, each without the start of the range.
const inStoreSQL = `(SELECT substring(name FROM length($1::text) + 1) AS rest, size, modified FROM lx_names WHERE name >= $1 AND name < $2) AS below`

func (h *holder) StatAll(dir string) (map[string]state.Info, error) {
	from, before := rangeOf(dir)
	infos := map[string]state.Info{}
	return infos, h.ask(func(batch *pgx.Batch) {
		var name string
		var info state.Info
		forEach(batch.Queue(`SELECT rest, size, modified FROM `+inStoreSQL+` WHERE strpos(rest, '/') = 0`, from, before),
			[]any{&name, &info.Size, &info.Modified}, func() { infos[name] = info })
	})
}

func (h *holder) List(dir string) (names []string, err error) {
	from, before := rangeOf(dir)
	err = h.ask(func(batch *pgx.Batch) {
		var name string
		names = nil
		forEach(batch.Queue(`SELECT DISTINCT split_part(rest, '/', 1) FROM `+inStoreSQL, from, before), []any{&name}, func() { names = append(names, name) })
	})
	slices.Sort(names)
	return names, err
}
