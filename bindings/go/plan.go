package gpupool

import "context"

// Plan compares two states, each given as requests, manifests or both. Faults in the old one never stand in the way.
// A change in an overlay sets NeedsReview; PlanRepositories can have it built instead.
func (c *Composer) Plan(ctx context.Context, before, after []File) (*Plan, error) {
	return call[*Plan](ctx, c, "plan", arguments{"old": before, "new": after})
}
