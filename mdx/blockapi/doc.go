// Package blockapi is what Lexiang's block API makes of the trees of package
// mdx: their JSON, the values that its schema takes, and the calls that change
// a page. It does no I/O, and only code that is particular to Lexiang needs it.
//
// To read a page, [Decode] the service's list, build the [Tree] and give it to
// [mdx.Render]. To write one, [mdx.Merge] the edited text into the live tree,
// [Fit] its values to the schema, and send the operations of [Plan].
package blockapi
