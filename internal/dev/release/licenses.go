package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// addLicenses copies the licences of Go, and of each module that the binary
// links on this system, to licenses/go and licenses/MODULE.
func addLicenses(stage, system, processor string) error {
	goRoot, err := goCommand(system, processor, "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("finding Go: %w", err)
	}
	const moduleAndDir = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
	listing, err := goCommand(system, processor, "list", "-deps", "-f", moduleAndDir, mainPackage).Output()
	if err != nil {
		return fmt.Errorf("listing modules: %w", err)
	}
	sources := slices.Sorted(strings.Lines(string(listing) + "go " + string(goRoot)))
	for _, source := range slices.Compact(sources) {
		name, dir, _ := strings.Cut(strings.TrimSpace(source), " ")
		if err := copyLicenses(filepath.Join(stage, "licenses", name), dir); err != nil {
			return fmt.Errorf("the licence of %s: %w", name, err)
		}
	}
	return nil
}

// copyLicenses copies the licences at the top of a module, with the notices that go with them.
// A module without a licence may not be shipped, so that is an error.
func copyLicenses(to, from string) error {
	license := regexp.MustCompile(`(?i)licen[cs]e|^copying`)
	notice := regexp.MustCompile(`(?i)^(notice|patents|copyright|authors)`)
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && filepath.Ext(name) != ".go" && (license.MatchString(name) || notice.MatchString(name)) {
			names = append(names, name)
		}
	}
	if !slices.ContainsFunc(names, license.MatchString) {
		return fmt.Errorf("there is none in %s", from)
	}
	return copyFiles(to, from, names...)
}
