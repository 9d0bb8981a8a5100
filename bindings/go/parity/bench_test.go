package parity

import (
	"context"
	"testing"

	gpupool "gpu-pool-composer/bindings/go"
	"sigs.k8s.io/yaml"
)

func benchmarkRequest() gpupool.Request {
	return gpupool.Request{
		Cluster: gpupool.Cluster{
			Name: "wc1", Organization: "acme", BaseDomain: "acme.example.io", ManagementCluster: "gazelle",
			ControlPlaneVersion: "1.34.10", UID: "3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33",
			RegistryMirrors: map[string][]string{"docker.io": {"mirror.example.io"}},
		},
		Pools: []gpupool.Pool{{Name: "gpu-l4", MachineImage: image, Chart: gpupool.Chart{Version: "0.8.0"}}},
	}
}

func BenchmarkCompose(b *testing.B) {
	composer, request := shared(b), benchmarkRequest()
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": b.Context()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := composer.Compose(ctx, request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The baseline does nothing but write the finished objects as YAML.
func BenchmarkBaselineMarshal(b *testing.B) {
	composition, err := shared(b).Compose(b.Context(), benchmarkRequest())
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		for _, object := range composition.Objects {
			if _, err := yaml.Marshal(object); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// From nothing to the first result.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		composer, err := gpupool.New(b.Context())
		if err == nil {
			_, err = composer.Compose(b.Context(), benchmarkRequest())
		}
		if err != nil || composer.Close(b.Context()) != nil {
			b.Fatal(err)
		}
	}
}
