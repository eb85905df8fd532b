// Package mapped maps a file into memory, read-only, so that only the parts that are used get read.
package mapped
