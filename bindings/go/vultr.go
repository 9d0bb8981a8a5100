package gpupool

import "context"

// A NewVultrPool is a GPU node pool for one of Modelplane's VultrClusters.
type NewVultrPool struct {
	Name        string `json:"name"`
	Accelerator string `json:"accelerator"`
	MaxGPUs     int    `json:"maxGpus"`
	// By default the smallest known plan for the accelerator.
	Plan string `json:"plan,omitzero"`
	// For a plan whose name does not tell.
	GPUsPerNode *int `json:"gpusPerNode,omitzero"`
}

// An AddedVultrPool is a manifest with one more pool.
type AddedVultrPool struct {
	// The file, in which all else is as it was.
	Content []byte `json:"content"`
	// The modelServing.gpuPool that places models on the new pool.
	GPUPool  GPUPool   `json:"gpuPool"`
	Warnings []Finding `json:"warnings"`
}

// AddVultrPool adds a pool to the only VultrCluster of a file. CheckFiles and Plan recognise that kind too.
func (c *Composer) AddVultrPool(ctx context.Context, manifest File, pool NewVultrPool) (*AddedVultrPool, error) {
	return call[*AddedVultrPool](ctx, c, "addVultrPool", arguments{"files": []File{manifest}, "pool": pool})
}
