package gpupool

import "testing"

func TestAPoolIsPreviewedOnTheFactsOfARequest(t *testing.T) {
	facts := *must(shared().ReadFacts(t.Context(), fixture("requests/minimal.yaml")))
	preview := must(shared().PreviewNodePool(t.Context(), CreateArguments{Cluster: "wc1", Name: "gpu-new"}, facts))
	equal(t, preview.Pool.Summary.Name, "wc1-gpu-new")

	facts.Cluster.BaseDomain = "no domain"
	preview, err := shared().PreviewNodePool(t.Context(), CreateArguments{Cluster: "wc1", Name: "GPU"}, facts)
	equal(t, refusal(t, err), []string{"error invalid-value facts.cluster.baseDomain", "error invalid-value name"})
	equal(t, preview.Region, "eu-central-1")
}
