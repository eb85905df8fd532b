// Package demo is the sample knowledge base behind --demo: a small handbook in
// English and Chinese, served by the emulator and read through the real client.
package demo

import (
	"embed"
	"io/fs"
	"net/http"

	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

//go:embed content
var content embed.FS

// Server starts an emulator that holds the handbook. Ids and times are the
// same in every run, and what is written to it is lost when the process ends.
func Server() (*emulator.Server, error) {
	spaces, err := fs.Sub(content, "content")
	if err != nil {
		return nil, err
	}
	return emulator.New(spaces, emulator.Options{Name: "demo"})
}

// Backend reads the Server that transport leads to, or a new one in process if that is nil.
func Backend(transport http.RoundTripper) (*lexiang.Backend, error) {
	if transport == nil {
		server, err := Server()
		if err != nil {
			return nil, err
		}
		return server.Backend(), nil
	}
	client, err := lexiang.NewClient(lexiang.Config{URL: emulator.InProcessURL, Transport: transport})
	if err != nil {
		return nil, err
	}
	return lexiang.NewBackend(client), nil
}
