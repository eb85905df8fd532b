package lexiang

import "fmt"

const (
	// pageSize is the largest limit that the service is known to honour.
	pageSize = 100
	maxPages = 2000
	// maxBarren pages with nothing new mean that the server is going in circles.
	maxBarren = 8
)

// collect follows page tokens to the end of a list, and
// gives all of it or an error. The service sends a token even with the last
// page, and a short page may not be the last, so only an empty or repeated
// token or an empty page is the end. An item seen twice, as happens when the
// list shifts under us, is kept once.
func collect[T any](tool string, key func(T) string, fetch func(token string) (items []T, next string, err error)) ([]T, error) {
	var all []T
	seen, followed := map[string]bool{}, map[string]bool{"": true}
	token := ""
	for page, barren := 0, 0; page < maxPages && barren < maxBarren; page++ {
		items, next, err := fetch(token)
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, item := range items {
			if id := key(item); !seen[id] {
				seen[id] = true
				all = append(all, item)
			}
		}
		if len(items) == 0 || followed[next] {
			return all, nil
		}
		if len(all) == before {
			barren++
		}
		token, followed[next] = next, true
	}
	return nil, &Error{Kind: TooLarge, Tool: tool, Message: fmt.Sprintf("the list has no end after %d pages", len(followed)-1)}
}

// paged adds the paging arguments to args.
func paged(args Args, token string) Args {
	args["limit"] = pageSize
	return with(args, "page_token", token)
}

// with adds an optional argument, unless it is empty.
func with(args Args, name, value string) Args {
	if value != "" {
		args[name] = value
	}
	return args
}
