package gpupool

import "context"

// AddVultrPool adds a pool to the only VultrCluster of a file. CheckFiles and Plan recognise that kind too.
func (c *Composer) AddVultrPool(ctx context.Context, manifest File, pool NewVultrPool) (*AddedVultrPool, error) {
	return call[*AddedVultrPool](ctx, c, "addVultrPool", arguments{"files": []File{manifest}, "pool": pool})
}
