// Command createnodepool is cluster-manager's create_node_pool in small, for a made-up cluster:
//
//	go run . '{"name": "gpu-l4", "sizes": ["xlarge", "12xlarge"], "maxGpus": 8}'
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	gpupool "gpu-pool-composer/bindings/go"
)

var facts = Facts{
	Cluster: gpupool.Cluster{
		Name:                "wc1",
		Organization:        "acme",
		BaseDomain:          "acme.example.io",
		ManagementCluster:   "gazelle",
		ControlPlaneVersion: "1.34.10",
		UID:                 "3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33",
	},
	MachineImage: "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs",
	ChartVersion: "0.8.0",
}

func main() {
	args := Arguments{Name: "gpu-l4"}
	if len(os.Args) > 1 {
		if err := json.Unmarshal([]byte(os.Args[1]), &args); err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	composer, err := gpupool.New(ctx)
	if err != nil {
		log.Fatal(err)
	}

	objects, warnings, err := createNodePool(ctx, composer, facts, args)
	var refused *gpupool.RefusedError
	switch {
	case errors.As(err, &refused):
		show(map[string]any{"refused": refused})
		os.Exit(1)
	case err != nil:
		log.Fatal(err)
	default:
		show(map[string]any{"manifests": objects, "warnings": warnings})
	}
}

func show(result any) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		log.Fatal(err)
	}
}
