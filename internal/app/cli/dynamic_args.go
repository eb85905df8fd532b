package cli

import (
	"slices"
	"strings"

	"lx/kb/lexiang/account"
)

// The schemas depend on the endpoint, and the meaning of a command line on the
// schemas. So these functions read as much of one as they can without them.

// accountFlag reads the flag that args start with, if it is --url, --token or --company. used counts its words.
func accountFlag(args []string) (name, value string, used int) {
	name, value, joined := strings.Cut(args[0], "=")
	switch {
	case name != "--url" && name != "--token" && name != "--company":
		return "", "", 0
	case joined:
		return name, value, 1
	case len(args) > 1:
		return name, args[1], 2
	}
	return "", "", 0
}

// commandWords gives the words before the first flag that may be a command's own.
func commandWords(args []string) (words []string) {
	for len(args) > 0 {
		_, _, used := accountFlag(args)
		switch {
		case used > 0, args[0] == "-h", args[0] == "--help", args[0] == "":
		case strings.HasPrefix(args[0], "-"):
			return words
		default:
			words = append(words, args[0])
		}
		args = args[max(used, 1):]
	}
	return words
}

// ownsURL is true of the names of the one tool whose --url is a link, and not the endpoint.
func ownsURL(name string) bool { return strings.HasSuffix(name, "hyperlink") }

// peekAccount sets the account's flags, and returns args without those that come before the command.
func (a *app) peekAccount(args []string) (rest []string, err error) {
	flags := &a.Source.Account
	set := map[string]*string{"--url": &flags.URL, "--token": &flags.Token, "--company": &flags.Company}
	for len(args) > 0 {
		name, value, used := accountFlag(args)
		if used == 0 {
			break
		}
		*set[name], args = value, args[used:]
	}
	linked := slices.ContainsFunc(commandWords(args), ownsURL)
	for i := 1; i < len(args); i++ {
		name, value, used := accountFlag(args[i:])
		// After a flag, --url=X may be that flag's value.
		mayBeValue := used == 1 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		switch {
		case used == 0, mayBeValue, name == "--url" && linked:
		case name == "--url" && !strings.HasSuffix(account.Endpoint(value), "/mcp"):
			// Were it meant for the tool, the token would go to a stranger.
			return nil, usageError("put the endpoint's --url before the command; a tool's own argument of that name is --arg-url")
		default:
			*set[name] = value
		}
	}
	return args, nil
}
