package gpupool

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestAFolderIsWrittenCheckedImportedAndPlanned(t *testing.T) {
	ctx, c := t.Context(), shared()
	var folder []File
	for name, text := range must(c.UpdateFolder(ctx, nil, false, fixture("requests/production.yaml"))).Write {
		folder = append(folder, File{Name: name, Content: []byte(text), Discovered: true})
	}
	equal(t, brief(must(c.CheckFiles(ctx, folder...))), []string(nil))

	r := must(c.Import(ctx, ImportOptions{ControlPlaneVersion: "1.34.10"}, folder...)).Requests[0]
	equal(t, len(must(c.UpdateFolder(ctx, folder, true, must(r.File()))).Write), 0)
	r.Pools[0].Accelerator = "nvidia-t4"
	plan := must(c.Plan(ctx, folder, []File{must(r.File())}))
	equal(t, plan.Impact, ImpactReplacesNodes)
	equal(t, plan.Objects[0].Changes, []string{"spec.values.pool.accelerator"})
	equal(t, string(plan.Objects[0].Details[0].New), `"nvidia-t4"`)
}

func TestEachFormatIsRendered(t *testing.T) {
	marks := map[Format]string{
		FormatYAML: "kind: Secret", FormatJSON: `"List"`, FormatSecrets: "stringData", FormatArgoCD: "sync-wave",
		FormatTerraform: "kubernetes_manifest", FormatPulumi: "ConfigGroup", FormatCrossplane: "DeriveFromObject",
	}
	for format, mark := range marks {
		equal(t, strings.Contains(must(shared().Render(t.Context(), format, fixture("requests/behind-proxy.yaml"))).Text, mark), true)
	}
	_, err := shared().Render(t.Context(), "toml", fixture("requests/minimal.yaml"))
	equal(t, errors.Is(err, ErrInvalidArgument), true)
}

func TestAPulumiProgramIsNamedAfterItsClusterOrAsAsked(t *testing.T) {
	for project, start := range map[string]string{"": "name: gpu-pools_wc1_", "gpu-pools": "name: gpu-pools\n"} {
		equal(t, strings.HasPrefix(must(shared().RenderPulumi(t.Context(), project, fixture("requests/minimal.yaml"))).Text, start), true)
	}
	_, err := shared().RenderPulumi(t.Context(), "gpu pools", fixture("requests/minimal.yaml"))
	equal(t, errors.Is(err, ErrInvalidArgument), true)
}

func TestAFileIsPinnedThroughTheCallersRegistryClient(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	resolve := func(ctx context.Context, query ChartQuery) (ResolvedChart, error) {
		version, err := shared().SelectVersion(ctx, query.Range, []string{"0.7.7", "0.7.9", "0.8.0", "latest"})
		return ResolvedChart{Version: version, Digest: digest, DeclaredVersion: version}, err
	}
	file := fixture("requests/minimal.yaml")
	pinned := must(shared().Pin(t.Context(), file, PinOptions{To: "0.7.x"}, resolve))
	equal(t, string(pinned.Content), strings.Replace(string(file.Content), "0.8.0", "0.7.9\n      digest: "+digest, 1))
}

func TestValuesAndTheCatalogFollowTheContract(t *testing.T) {
	_, err := shared().CheckValues(t.Context(), File{Content: []byte("teleport: {}")}, "0.8.0")
	equal(t, refusal(t, err)[2], "error key-not-in-chart teleport")
	equal(t, strings.Contains(string(must(shared().ValuesSchema(t.Context(), "0.7.0"))), "teleport"), true)
	equal(t, must(shared().Accelerators(t.Context()))[0].Instances[0], Instance{"g6.xlarge", "xlarge", 4, 16, 1, 24, 3, 11.57})
}

func TestAVultrPoolPlacesAPreset(t *testing.T) {
	added := must(shared().AddVultrPool(t.Context(), fixture("vultr-cluster.yaml"), NewVultrPool{Name: "gpu", Accelerator: "nvidia-l40s", MaxGPUs: 2}))
	equal(t, strings.Contains(string(added.Content), "maxNodeCount: 2"), true)
	placement := must(shared().Place(t.Context(), added.GPUPool, Scheduling{NodeSelector: map[string]string{"a": "b"}}))
	equal(t, *placement.Scheduling, Scheduling{
		Tolerations:  []Toleration{{Key: "nvidia.com/gpu", Operator: "Equal", Value: "true", Effect: "NoSchedule"}},
		NodeSelector: map[string]string{"a": "b", "modelplane.ai/pool": "gpu"},
	})
}

func TestABackendNeedsTheClustersAddress(t *testing.T) {
	backend := must(shared().Backend(t.Context(), request("gpu-l4"), &ClusterAccess{APIServer: "https://a", CABundle: "ca"}, LiveOptions{}))
	equal(t, []any{at(backend, "metadata", "namespace"), at(backend, "metadata", "name")}, []any{"agent-platform", "model-backend-kserve-wc1"})
	_, err := shared().Backend(t.Context(), request("gpu-l4"), nil, LiveOptions{})
	equal(t, refusal(t, err), []string{"error not-found serving"})
}

// freshCluster has the objects of a cluster without pools, by their plural.
func freshCluster() map[string][]Object {
	type m = map[string]any
	component := func(name, version string) m { return m{"name": name, "version": version} }
	return map[string][]Object{
		"clusters": {{"apiVersion": "cluster.x-k8s.io/v1beta1", "metadata": m{
			"name": "wc1", "namespace": "org-acme", "uid": "3b1f6c52-7d0e-4a89-b6f4-52c9e0a17d33", "labels": m{"release.giantswarm.io/version": "34.5.0"},
		}}},
		"releases": {{"metadata": m{"name": "aws-34.5.0"}, "spec": m{"components": []m{
			component("kubernetes", "1.34.10"), component("flatcar", "4593.2.4"), component("os-tooling", "1.33.1"),
		}}}},
		"helmreleases": {{"kind": "HelmRelease", "metadata": m{"name": "wc1"}, "spec": m{"values": m{
			"global": m{"managementCluster": "gazelle", "connectivity": m{"baseDomain": "acme.example.io"}},
		}}}},
		"secrets": {{"kind": "Secret", "metadata": m{"name": "wc1-teleport-join-token"}}},
	}
}

// The Rust tests make these decisions on a real API server. This one shows that they cross into Go.
func TestLiveDecisionsReadThroughTheCallersClient(t *testing.T) {
	ctx, c, target := t.Context(), shared(), Target{Cluster: "wc1", Namespace: "org-acme"}
	server := &memory{stored: freshCluster()}
	on := Installation{Management: server}

	created := must(c.CreateNodePool(ctx, on, withoutServing))
	equal(t, []any{created.Pools[0].Impact, len(created.Objects)}, []any{ImpactCreatesPool, 4})
	snapshot := must(c.Snapshot(ctx, on, target)).Requests[0]
	equal(t, len(must(c.Apply(ctx, on, snapshot)).Objects), 0)
	equal(t, must(c.ListNodePools(ctx, on, target)).Pools[0].Version, "0.8.0")
	equal(t, must(c.NodePoolStatus(ctx, on, target, "gpu-l4")).Companions[0].Name, "wc1-gpu-operator")
	equal(t, must(c.Removal(ctx, on, target, "gpu-l4")).Remaining[0].Message, "not deleted")
	_, err := c.ClearGoneCluster(ctx, on, target)
	equal(t, errorsIn(t, err), []string{"error missing-key "})

	snapshot.Pools[0].MaxGPUs = Ptr(8)
	dry := Installation{Management: server, DryRun: true}
	equal(t, len(must(c.DeleteNodePool(ctx, dry, DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4"})).Objects), 4)
	for _, each := range []Installation{dry, on} {
		equal(t, len(must(c.Apply(ctx, each, snapshot)).Objects), 1)
	}
	equal(t, len(must(c.Apply(ctx, on, snapshot)).Objects), 0)

	releases := server.stored["helmreleases"]
	at(releases[len(releases)-1], "spec", "values", "pool").(map[string]any)["sizes"] = "xlarge"
	faulty := must(c.Snapshot(ctx, on, target))
	equal(t, []any{len(faulty.Requests[0].Pools), strings.Contains(string(faulty.Content), "sizes: xlarge")}, []any{1, true})
}
