// Package fusefs answers the kernel's FUSE requests from a view of our files. It serves
// lx mount and the sandboxes of plugins, each of which does its own mounting.
package fusefs
