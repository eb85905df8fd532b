// Package stage is the first process of a sandbox: this executable, started again in namespaces of its
// own. It mounts what bwrap will need, and then becomes bwrap.
//
// It does so as it is initialised, so any Go program that links it can be a stage. It imports
// next to nothing, and so comes before the libraries whose set-up would add 5 ms to every run.
package stage
