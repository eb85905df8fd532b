package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/vfs"
)

// Set is the sources that /kb shows, in the order of their names. It has at least one.
type Set []*Source

// OpenAll opens every source that the options name, with no remote call. Among several,
// a saved one that cannot be opened stays as a directory that says why, and stops no other.
func OpenAll(ctx context.Context, options Options) (set Set, err error) {
	parts, err := options.Each()
	if err != nil {
		return nil, err
	}
	slices.SortFunc(parts, func(a, b Options) int { return strings.Compare(a.Name, b.Name) })
	for _, part := range parts {
		s, err := Open(ctx, part)
		switch {
		case err != nil && part.FromSaved && len(parts) > 1:
			s = unopened(part, err)
		case err != nil && part.FromSaved:
			return nil, fmt.Errorf("the source %s: %w", part.Name, err)
		case err != nil:
			return nil, errors.Join(err, set.Close())
		}
		if len(parts) > 1 {
			s.Name = part.Name
		}
		set = append(set, s)
	}
	return set, nil
}

// unopened stands for a source that cannot be opened. Scripts read its error, so that names no path of the host.
func unopened(options Options, err error) *Source {
	reason := fmt.Sprintf("run 'lx sh --source %s' on the host to see why", options.Name)
	if folder, ok := errors.AsType[*folderError](err); ok {
		reason = "its folder: " + vfs.Reason(folder.cause)
	}
	down := vfs.Unavailable(fmt.Errorf("the source %s cannot be opened; %s", options.Name, reason))
	return &Source{Label: "a source that cannot be opened", Options: options, Write: options.Write, down: down, key: func() (string, error) { return "", down }}
}

// Dir is the source's directory below /kb: "/NAME" for one of several, and else "".
func (s *Source) Dir() string {
	if s.Name == "" {
		return ""
	}
	return "/" + s.Name
}

// Prefix starts a message about one of several sources.
func (s *Source) Prefix() string {
	if s.Name == "" {
		return ""
	}
	return s.Name + ": "
}

// Label says what is mounted, for people and agents.
func (set Set) Label() string {
	if len(set) == 1 {
		return set[0].Label
	}
	var labels []string
	for _, s := range set {
		labels = append(labels, s.Name+"/ is "+s.Label)
	}
	return fmt.Sprintf("%d sources (%s)", len(set), strings.Join(labels, "; "))
}

// Write is the most that a script may do to any of the sources.
func (set Set) Write() (most Write) {
	for _, s := range set {
		most = max(most, s.Write)
	}
	return most
}

// IsEmpty reports whether no source was named, and there are no credentials.
func (set Set) IsEmpty() bool { return len(set) == 1 && set[0].Overlay == nil }

// HasServer reports whether reading may take a remote call.
func (set Set) HasServer() bool {
	return slices.ContainsFunc(set, func(s *Source) bool { return s.KB != nil })
}

// DraftCount is how many files differ from their sources, as far as this process has looked. It reads nothing.
func (set Set) DraftCount() (count int) {
	counted := map[string]bool{}
	for _, s := range set {
		drafts := s.DraftCount()
		if drafts == 0 {
			continue
		}
		// Spaces of one server and user share their drafts.
		if key, _ := s.key(); !counted[key] {
			count, counted[key] = count+drafts, true
		}
	}
	return count
}

// Flush makes the drafts survive a power cut.
func (set Set) Flush() (err error) {
	for _, s := range set {
		err = errors.Join(err, s.Flush())
	}
	return err
}

// Close closes every source.
func (set Set) Close() (err error) {
	for _, s := range set {
		err = errors.Join(err, s.Close())
	}
	return err
}

// Err is why the source has no files, or nil if it has.
func (s *Source) Err() error {
	if s.Overlay != nil {
		return nil
	}
	return s.down
}

// Overlays returns those of the sources that have one, by their directories when the set is mounted at point.
func (set Set) Overlays(point string) map[string]*vfs.Overlay {
	overlays := map[string]*vfs.Overlay{}
	for _, s := range set {
		if s.Overlay != nil {
			overlays[point+s.Dir()] = s.Overlay
		}
	}
	return overlays
}
