package pages

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lx/commands/command"
	"lx/mdx"
)

// trailSeparator joins a heading to those above it.
const trailSeparator = " > "

// trails returns, for each heading, the texts of those that hold it and then its own.
func trails(headings []mdx.Heading) [][]string {
	all := make([][]string, len(headings))
	var open []int
	for i, h := range headings {
		for len(open) > 0 && headings[open[len(open)-1]].End <= h.Start {
			open = open[:len(open)-1]
		}
		open = append(open, i)
		all[i] = make([]string, len(open))
		for depth, above := range open {
			all[i][depth] = headings[above].Text
		}
	}
	return all
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</?[a-zA-Z][^<>]*>|\{ ?#[^}]*\}`) })

// withoutTags is a heading as a site would show it. One with no closing tag, such as Vec<T>, is all text.
func withoutTags(heading string) string {
	if !strings.Contains(heading, "</") {
		return heading
	}
	return markup().ReplaceAllString(heading, "")
}

// withoutBadge drops an element that ends a heading, such as <span>New in 2.0</span>.
func withoutBadge(heading string) string {
	if closing := strings.LastIndex(heading, "</"); closing >= 0 && strings.HasSuffix(heading, ">") {
		if opening := strings.LastIndex(heading[:closing], "<"+heading[closing+2:len(heading)-1]); opening > 0 {
			return heading[:opening]
		}
	}
	return heading
}

// headingNamed returns the one heading that typed names, or, if inPart, that it is a part of.
func headingNamed(headings []mdx.Heading, typed string, inPart bool) (mdx.Heading, error) {
	alike := func(heading, typed string) bool { return folded(typed) != "" && folded(heading) == folded(typed) }
	// Each way of matching is tried only if the stricter ones find nothing.
	ways := []func(heading, typed string) bool{
		func(heading, typed string) bool { return heading == typed },
		alike,
		func(heading, typed string) bool {
			return alike(withoutTags(heading), typed) || alike(withoutBadge(heading), typed)
		},
	}
	if inPart {
		ways = append(ways, func(heading, typed string) bool {
			return folded(typed) != "" && strings.Contains(folded(withoutTags(heading)), folded(typed))
		})
	}
	level, text := cutLevel(typed)
	all := trails(headings)
	for _, matches := range ways {
		var found []int
		for i, trail := range all {
			if (level == 0 || level == headings[i].Level) && trailMatches(trail, text, matches) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return headings[found[0]], nil
		} else if len(found) > 1 {
			return mdx.Heading{}, severalMatch(headings, found, typed)
		}
	}
	return mdx.Heading{}, fmt.Errorf("none of its %d headings is %s%s", len(headings), command.Quote(typed), listHeadings(headings, byLikeness(headings, text)))
}

func severalMatch(headings []mdx.Heading, found []int, typed string) error {
	return fmt.Errorf("%d headings match %s; pick one as PAGE:LINE%s", len(found), command.Quote(typed), listHeadings(headings, found))
}

func cutLevel(typed string) (level int, text string) {
	if marks, text, ok := strings.Cut(typed, " "); ok && strings.Trim(marks, "#") == "" {
		return len(marks), strings.TrimSpace(text)
	}
	return 0, strings.TrimSpace(typed)
}

// trailMatches reports whether typed names a trail's last heading, alone or after some of those above it.
func trailMatches(trail []string, typed string, matches func(heading, typed string) bool) bool {
	last := len(trail) - 1
	if matches(trail[last], typed) {
		return true
	}
	parts := strings.Split(typed, trailSeparator)
	if !matches(trail[last], parts[len(parts)-1]) {
		return false
	}
	parts = parts[:len(parts)-1]
	for _, above := range trail[:last] {
		if len(parts) > 0 && matches(above, parts[0]) {
			parts = parts[1:]
		}
	}
	return len(parts) == 0
}

// byLikeness returns the headings' indexes. If they are too many to list, those that share most pairs of letters with typed come first.
func byLikeness(headings []mdx.Heading, typed string) []int {
	order, shared, letters := make([]int, len(headings)), make([]int, len(headings)), []rune(folded(typed))
	const mostLetters = 64
	letters = letters[:min(len(letters), mostLetters)]
	for i, h := range headings {
		order[i] = i
		for heading, at := folded(h.Text), 1; len(headings) > maxListed && at < len(letters); at++ {
			if strings.Contains(heading, string(letters[at-1:at+1])) {
				shared[i]++
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return shared[b] - shared[a] })
	return order
}

func listHeadings(headings []mdx.Heading, chosen []int) string {
	var list strings.Builder
	all := trails(headings)
	for _, i := range chosen[:min(len(chosen), maxListed)] {
		fmt.Fprintf(&list, "\n  %d: %s", headings[i].Line, oneLine(withoutTags(strings.Join(all[i], trailSeparator))))
	}
	if len(chosen) > maxListed {
		list.WriteString("\n  ... 'outline' lists them all")
	}
	return list.String()
}
