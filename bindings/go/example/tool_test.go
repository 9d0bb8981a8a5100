package main

import (
	"encoding/json"
	"slices"
	"testing"

	gpupool "gpu-pool-composer/bindings/go"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"
)

// The crate's tests in tests/real run this program against a real API server.
func TestARefusalIsTheToolsAnswer(t *testing.T) {
	composer, err := gpupool.New(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lists := map[schema.GroupVersionResource]string{}
	for _, version := range []string{"v1beta1", "v1beta2"} {
		lists[schema.GroupVersionResource{Group: "cluster.x-k8s.io", Version: version, Resource: "clusters"}] = "ClusterList"
	}
	on := gpupool.Installation{Management: client{fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists)}}

	call := json.RawMessage(`{"cluster": "wc1", "name": "gpu-l4", "sizes": ["metal"]}`)
	answer, isRefused, err := callTool(t.Context(), composer, on, "create_node_pool", call)
	if err != nil || !isRefused {
		t.Fatalf("got %v, %v", answer, err)
	}
	var codes []string
	for _, finding := range answer.(*gpupool.RefusedError).Findings {
		codes = append(codes, finding.Code)
	}
	if !slices.Equal(codes, []string{gpupool.CodeNotFound, gpupool.CodeSizeNotInFamily}) {
		t.Errorf("got %v", answer)
	}
}
