// Package pgtest starts a PostgreSQL server of a test's own, on loopback.
package pgtest
