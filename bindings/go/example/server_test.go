package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	gpupool "gpu-pool-composer/bindings/go"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"
)

// The crate's tests in tests/real run this server against real API servers and a real registry.
func TestEachToolRefusesWithTextAndNoStructuredContent(t *testing.T) {
	composer, err := gpupool.New(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lists := map[schema.GroupVersionResource]string{}
	for _, version := range []string{"v1beta1", "v1beta2"} {
		lists[schema.GroupVersionResource{Group: "cluster.x-k8s.io", Version: version, Resource: "clusters"}] = "ClusterList"
	}
	on := gpupool.Installation{Management: client{fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists)}}
	made, err := newServer(handler{composer, on, time.Minute})
	if err != nil || len(made.ListTools()) != 5 {
		t.Fatal(made, err)
	}
	for name, tool := range made.ListTools() {
		request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: map[string]any{"cluster": "WC 1"}}}
		result, err := tool.Handler(t.Context(), request)
		if err != nil || !result.IsError || result.StructuredContent != nil {
			t.Fatalf("%s: got %v, %v", name, result, err)
		}
		var refusal gpupool.RefusedError
		err = json.Unmarshal([]byte(result.Content[0].(mcp.TextContent).Text), &refusal)
		if err != nil || !strings.Contains(refusal.Error(), "error[invalid-value]: cluster") {
			t.Errorf("%s: got %v, %v", name, result.Content, err)
		}
	}
}

func archiveOf(t *testing.T, content string, names ...string) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, name := range names {
		if err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}); err != nil {
			t.Fatal(err)
		}
		if _, err := entries.Write([]byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	if entries.Close() != nil || zipped.Close() != nil {
		t.Fatal("the archive is not whole")
	}
	return archive.Bytes()
}

func TestOnlyTheChartsOwnValuesAndPresetsAreUnpacked(t *testing.T) {
	files, err := unpack(archiveOf(t, "{}", "a/values.yaml", "a/charts/b/values.yaml", "a/"+presetFolder+"p.yaml", "a/README.md"))
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	if err != nil || !slices.Equal(names, []string{"values.yaml", presetFolder + "p.yaml"}) {
		t.Errorf("got %v, %v", names, err)
	}
	for _, name := range []string{"a/values.yaml", "a/README.md"} {
		_, err = unpack(archiveOf(t, strings.Repeat("a", mostChartBytes), name))
		if err == nil || !strings.Contains(err.Error(), "more than 20 MiB") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNoOtherRegistryIsAsked(t *testing.T) {
	_, _, err := puller{registry: "oci://127.0.0.1:1/charts"}.pull(t.Context(), gpupool.ChartQuery{URL: "oci://127.0.0.1:1/charts-of-others/a"})
	if err == nil || !strings.Contains(err.Error(), "only from") {
		t.Errorf("got %v", err)
	}
}
