// Package hugepage starts the heap on a huge page, on Linux. It works by being
// imported, and imports next to nothing, so it comes before every library's set-up.
package hugepage
