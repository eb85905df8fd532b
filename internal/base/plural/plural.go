// Package plural words a count for messages.
package plural

import "fmt"

// Count is n with the words that agree with it, as in "1 file" and "2 files".
func Count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
