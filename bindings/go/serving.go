package gpupool

import "context"

// Place merges a pool's taint and selector into a preset's scheduling.
func (c *Composer) Place(ctx context.Context, pool GPUPool, preset Scheduling) (*Placement, error) {
	return call[*Placement](ctx, c, "place", arguments{"gpuPool": pool, "preset": preset})
}

// Backend returns the ConfigMap that registers a request's cluster and pools with model-manager.
// The management cluster itself needs no access.
func (c *Composer) Backend(ctx context.Context, request Request, access *ClusterAccess, options LiveOptions) (Object, error) {
	return call[Object](ctx, c, "backend", arguments{"request": request, "access": access, "options": options})
}
