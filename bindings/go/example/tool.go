package main

import (
	"context"

	gpupool "gpu-pool-composer/bindings/go"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Facts are what cluster-manager has read about the cluster.
type Facts struct {
	Cluster      gpupool.Cluster
	MachineImage string
	// The chart version for a call that names none. It is always exact.
	ChartVersion string
}

// Arguments are the tool's.
type Arguments struct {
	Name         string   `json:"name"`
	Accelerator  string   `json:"accelerator"`
	Sizes        []string `json:"sizes"`
	MaxGPUs      *int     `json:"maxGpus"`
	Zones        []string `json:"zones"`
	Prewarm      bool     `json:"prewarm"`
	ChartVersion string   `json:"chartVersion"`
}

// createNodePool returns the pool's objects and any warnings. A refusal is a *gpupool.RefusedError.
func createNodePool(ctx context.Context, composer *gpupool.Composer, facts Facts, args Arguments) ([]*unstructured.Unstructured, []gpupool.Finding, error) {
	pool := gpupool.Pool{
		Name:         args.Name,
		MachineImage: facts.MachineImage,
		Chart:        gpupool.Chart{Version: facts.ChartVersion},
		Accelerator:  args.Accelerator,
		Sizes:        args.Sizes,
		MaxGPUs:      args.MaxGPUs,
		Zones:        args.Zones,
	}
	if args.ChartVersion != "" {
		pool.Chart.Version = args.ChartVersion
	}
	if args.Prewarm {
		pool.Prewarm = &gpupool.Prewarm{Enabled: gpupool.Ptr(true)}
	}
	composition, err := composer.Compose(ctx, gpupool.Request{Cluster: facts.Cluster, Pools: []gpupool.Pool{pool}})
	if err != nil {
		return nil, nil, err
	}
	objects := make([]*unstructured.Unstructured, len(composition.Objects))
	for i, object := range composition.Objects {
		objects[i] = &unstructured.Unstructured{Object: object}
	}
	return objects, composition.Warnings, nil
}
