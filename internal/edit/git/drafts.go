package git

import (
	"context"

	"lx/internal/app/source"
	"lx/internal/edit/push"
)

// OfDrafts returns the workspace of a source's drafts.
func OfDrafts(ctx context.Context, s *source.Source) (*Workspace, error) {
	pushes, err := s.Pushes()
	if err != nil {
		return nil, err
	}
	discards, err := s.Discards()
	if err != nil {
		return nil, err
	}
	target, refusal := s.Target()
	repo := &push.Repo{Tree: push.NewDrafts(ctx, s.Overlay), Target: target, State: pushes, Lasting: discards}
	if s.Lexiang != nil && refusal == nil {
		repo.Download = s.Lexiang.Client().DownloadFile
	}
	return &Workspace{Repo: repo, Remote: s.Label, Refusal: refusal, AfterPush: afterPush(s)}, nil
}

func afterPush(s *source.Source) string {
	if s.Endpoint == source.DemoEndpoint {
		return "the demo's server lives in this process, so the push lasts only until lx exits"
	}
	return ""
}
