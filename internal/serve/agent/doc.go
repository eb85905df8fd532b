// Package agent serves the shell to AI agents: as an MCP server with one bash
// tool, and as the named sessions that one-shot calls keep.
//
// A [Server] runs no script itself. Each session is in a worker process, which runs
// [Work], so whatever a script does to its process ends that session alone. Under
// a [Landlord], the server is one user's, and all its sessions share one worker.
// docs/agents.md is the manual.
package agent
