package gpupool

import "context"

// Needs says which paths and builds would let more of a repository be seen. Add the answers to the repository, and ask
// again until there is nothing. Whatever is left out is reported as cannot-tell where it may matter.
func (c *Composer) Needs(ctx context.Context, repository Repository) (*Needs, error) {
	return call[*Needs](ctx, c, "needs", arguments{"repository": repository})
}

// CheckRepository checks the requests, and what Flux applies. An error among the findings gives a *RefusedError, unless
// its code is allowed.
func (c *Composer) CheckRepository(ctx context.Context, repository Repository, allowed ...string) (*Verdict, error) {
	result, err := call[*Verdict](ctx, c, "checkRepository", arguments{"repository": repository, "allow": allowed})
	if err != nil {
		return nil, err
	}
	if _, err := verdict(result.Findings, nil); err != nil {
		return nil, err
	}
	return result, nil
}

// PlanRepositories compares what Flux applies in two states. A gate must look at both Impact and NeedsReview. A finding
// whose code is allowed is only a warning, and does not set NeedsReview.
func (c *Composer) PlanRepositories(ctx context.Context, before, after Repository, allowed ...string) (*Plan, error) {
	return call[*Plan](ctx, c, "planRepositories", arguments{"old": before, "new": after, "allow": allowed})
}
