// Package profile reads and changes any knowledge base, from a short YAML description of its server.
//
// A [Profile] has a step for each thing that lx needs: list, read, update and so on. A step
// is a tool call or an HTTP request, with jq to make its arguments and to read its reply.
// docs/profiles.md describes the format.
//
//	p, err := profile.Load("gitea")
//	server, err := profile.Connect(p, profile.Config{URL: "https://git.example.com/team/docs"})
//	defer server.Close()
//	files := kb.New(server.Backend(), kb.Options{Spaces: p.Spaces(nil)})
//
// A profile is data. Its jq has no environment, input or modules, it never holds the
// token, and its requests go only to the address or command that the user gave.
//
// # Where things are
//
// profile.go and expression.go read a profile. step.go runs a step, call.go paces and
// repeats one request of it, and http.go and tools.go carry that. tree.go, read.go and
// batch.go are the back end's reads, and the target files its writes. check.go tries them all.
package profile
