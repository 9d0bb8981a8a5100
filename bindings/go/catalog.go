package gpupool

import (
	"context"
	"encoding/json"
)

// An Accelerator is a GPU model that the chart offers.
type Accelerator struct {
	Name string `json:"name"`
	// The EC2 instance family.
	Family    string     `json:"family"`
	Instances []Instance `json:"instances"`
}

// An Instance is one EC2 instance type.
type Instance struct {
	InstanceType string `json:"instanceType"`
	Size         string `json:"size"`
	VCPU         int    `json:"vcpu"`
	MemoryGiB    int    `json:"memoryGiB"`
	GPUs         int    `json:"gpus"`
	// Of each GPU.
	GPUMemoryGiB int `json:"gpuMemoryGiB"`
	// What is left for workloads.
	UsableVCPU      int     `json:"usableVcpu"`
	UsableMemoryGiB float64 `json:"usableMemoryGiB"`
}

// A PoolSummary says what a pool will be.
type PoolSummary struct {
	// <cluster>-<pool>.
	Name        string `json:"name"`
	Accelerator string `json:"accelerator"`
	// Those that can launch within the limits.
	Instances []Instance `json:"instances"`
	MaxGPUs   int        `json:"maxGpus"`
	MaxNodes  int        `json:"maxNodes"`
	NodeLabel NodeLabel  `json:"nodeLabel"`
	Taint     NodeTaint  `json:"taint"`
	// What the chart renders.
	RenderedObjects []RenderedObject `json:"renderedObjects"`
}

// A NodeLabel is on every node of a pool.
type NodeLabel struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// A NodeTaint is on every node of a pool.
type NodeTaint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

// A RenderedObject is an object that the chart renders. In its name, <hash> stands for the bootstrap's hash.
type RenderedObject struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
}

// Accelerators lists what a pool can run on.
func (c *Composer) Accelerators(ctx context.Context) ([]Accelerator, error) {
	return call[[]Accelerator](ctx, c, "accelerators", arguments{})
}

// RequestSchema returns the JSON Schema of a request for one chart version, or with "" for the newest known.
func (c *Composer) RequestSchema(ctx context.Context, chartVersion string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, "requestSchema", arguments{"chartVersion": orNull(chartVersion)})
}

// ValuesSchema returns the JSON Schema of the values of one chart version, or with "" of the newest known.
func (c *Composer) ValuesSchema(ctx context.Context, chartVersion string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, "valuesSchema", arguments{"chartVersion": orNull(chartVersion)})
}
