package mdx

import (
	"cmp"
	"strconv"
	"strings"
)

// This file numbers the items of an <ol> as a browser does.

// itemMarkers returns what stands before each item of a list, such as "3." or "iv.".
func itemMarkers(list attrList, items []attrList) []string {
	number, step := 1, 1
	if list.has("reversed") {
		number, step = len(items), -1
	}
	number = list.number("start", number)
	markers := make([]string, len(items))
	for i, item := range items {
		number = item.number("value", number)
		markers[i] = numeral(number, cmp.Or(numeralType(item), numeralType(list))) + "."
		number += step
	}
	return markers
}

// countsUp is true of a list whose numbers can be the service's own.
func countsUp(list attrList) bool {
	return !list.has("reversed") && cmp.Or(numeralType(list), "1") == "1"
}

// numeralType is the type attribute of a list or an item, or what its style says in place of one.
func numeralType(attrs attrList) string {
	switch cmp.Or(attrs.style("list-style-type"), attrs.style("list-style")) {
	case "lower-alpha", "lower-latin":
		return "a"
	case "upper-alpha", "upper-latin":
		return "A"
	case "lower-roman":
		return "i"
	case "upper-roman":
		return "I"
	}
	return attrs.get("type")
}

func numeral(n int, numeralType string) string {
	const lastRoman = 3999
	switch {
	case numeralType == "A" || numeralType == "I":
		return strings.ToUpper(numeral(n, strings.ToLower(numeralType)))
	case numeralType == "a" && n > 0:
		return letters(n)
	case numeralType == "i" && n > 0 && n <= lastRoman:
		return strings.Repeat("m", n/1000) + romanDigit(n/100%10, "c", "d", "m") + romanDigit(n/10%10, "x", "l", "c") + romanDigit(n%10, "i", "v", "x")
	}
	return strconv.Itoa(n)
}

// letters counts a to z, and then from aa.
func letters(n int) string {
	if n == 0 {
		return ""
	}
	return letters((n-1)/26) + string(rune('a'+(n-1)%26))
}

func romanDigit(digit int, one, five, ten string) string {
	switch digit {
	case 4:
		return one + five
	case 9:
		return one + ten
	}
	return strings.Repeat(five, digit/5) + strings.Repeat(one, digit%5)
}
