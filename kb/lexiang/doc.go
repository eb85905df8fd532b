// Package lexiang talks to Tencent Lexiang's MCP service.
//
// A [Client] makes tool calls: it authenticates, paces, retries what is safe
// to retry, and turns every kind of failure into an [*Error]. A [Backend]
// builds on it to read spaces, entries, pages and files for package kb.
//
//	client, err := lexiang.NewClient(lexiang.Config{Tokens: lexiang.StaticToken(token)})
//	backend := lexiang.NewBackend(client)
//
// Neither touches the network until it is asked something. The package is
// written from descriptions of the service and tested against package
// emulator; it has not been run against the service itself.
package lexiang
