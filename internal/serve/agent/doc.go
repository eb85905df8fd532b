// Package agent serves the shell to AI agents: as an MCP server with one bash
// tool, and as the named sessions that one-shot calls keep.
//
// A [Server] runs no script itself. Each session is a child process, which runs
// [Work], so whatever a script does to its process ends that session alone.
// docs/agents.md is the manual.
package agent
