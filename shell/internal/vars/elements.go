package vars

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
)

// elements is an indexed array. It is a plain list while its indexes are 0, 1,
// 2..., and after that short sorted runs, so that no change moves much.
type elements struct {
	dense []string
	runs  [][]element // none is empty
	count int         // of the elements in runs
}

type element struct {
	index int
	text  string
}

const runLength = 128

func (e *elements) len() int { return len(e.dense) + e.count }

func (e *elements) end() int {
	if e.count == 0 {
		return len(e.dense)
	}
	return lastIndex(e.runs[len(e.runs)-1]) + 1
}

func lastIndex(run []element) int { return run[len(run)-1].index }

// find returns where an index is, or belongs. There must be a run.
func (e *elements) find(index int) (run, position int, found bool) {
	run = sort.Search(len(e.runs)-1, func(i int) bool { return lastIndex(e.runs[i]) >= index })
	position, found = slices.BinarySearchFunc(e.runs[run], index, func(el element, index int) int { return cmp.Compare(el.index, index) })
	return run, position, found
}

func (e *elements) at(index int) (string, bool) {
	if index < len(e.dense) {
		return e.dense[index], true
	}
	if e.count > 0 {
		if run, position, found := e.find(index); found {
			return e.runs[run][position].text, true
		}
	}
	return "", false
}

func (e *elements) from(index int) []string {
	if e.count == 0 {
		return e.dense[min(index, len(e.dense)):]
	}
	var texts []string
	first, position, _ := e.find(index)
	for _, run := range e.runs[first:] {
		for _, el := range run[position:] {
			texts = append(texts, el.text)
		}
		position = 0
	}
	return texts
}

func (e *elements) keys() []string {
	keys := make([]string, 0, e.len())
	for index := range e.dense {
		keys = append(keys, strconv.Itoa(index))
	}
	for _, run := range e.runs {
		for _, el := range run {
			keys = append(keys, strconv.Itoa(el.index))
		}
	}
	return keys
}

func (e *elements) set(index int, text string) {
	switch {
	case index < len(e.dense):
		e.dense[index] = text
	case index == len(e.dense) && e.count == 0:
		e.dense = append(e.dense, text)
	default:
		e.makeSparse()
		e.insert(element{index, text})
	}
}

func (e *elements) insert(el element) {
	if e.count == 0 {
		e.runs, e.count = [][]element{{el}}, 1
		return
	}
	i, position, found := e.find(el.index)
	if found {
		e.runs[i][position] = el
		return
	}
	run := slices.Insert(e.runs[i], position, el)
	e.runs[i], e.count = run, e.count+1
	if len(run) == 2*runLength {
		e.runs = slices.Replace(e.runs, i, i+1, slices.Clone(run[:runLength]), run[runLength:])
	}
}

// delete removes an element that exists.
func (e *elements) delete(index int) {
	if index == len(e.dense)-1 {
		e.dense = slices.Delete(e.dense, index, index+1)
		return
	}
	e.makeSparse()
	i, position, _ := e.find(index)
	e.runs[i], e.count = slices.Delete(e.runs[i], position, position+1), e.count-1
	if len(e.runs[i]) == 0 {
		e.runs = slices.Delete(e.runs, i, i+1)
	}
}

func (e *elements) makeSparse() {
	for index, text := range e.dense {
		e.insert(element{index, text})
	}
	e.dense = nil
}

func (e *elements) clone() elements {
	runs := slices.Clone(e.runs)
	for i := range runs {
		runs[i] = slices.Clone(runs[i])
	}
	return elements{slices.Clone(e.dense), runs, e.count}
}
