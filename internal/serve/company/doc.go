// Package company serves one source to many users, each with a key of their own.
//
// Each user has an [lx/internal/serve/agent.Server], and so a worker process, sessions,
// a cache and drafts that no other user reaches. This package holds what they have in
// common: the list of users with their logins, the web pages, the quotas and the audit log.
// A worker holds no lasting secret, and asks for its user's token at each call.
// docs/company.md is the manual.
package company
