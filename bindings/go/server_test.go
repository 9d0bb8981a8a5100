package gpupool

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

func TestTheWorkloadClusterIsConnectedOnceAndOnlyWhenItIsFound(t *testing.T) {
	var found []string
	on := Installation{Management: &memory{stored: freshCluster()}}
	on.ConnectWorkload = func(_ context.Context, cluster FoundCluster) (Client, error) {
		found = append(found, cluster.Namespace+"/"+cluster.Name)
		return &memory{}, nil
	}
	_, err := shared().ListNodePools(t.Context(), on, ListArguments{Cluster: "wc9"})
	equal(t, []any{errorsIn(t, err), len(found)}, []any{[]string{"error not-found cluster"}, 0})

	call := withoutServing
	call.Namespace = ""
	created := must(shared().CreateNodePool(t.Context(), on, call))
	equal(t, []any{created.GPUOperator.Status, found}, []any{PresenceAbsent, []string{"org-acme/wc1"}})
}

func TestAConnectionThatFailsIsNoEmptyCluster(t *testing.T) {
	for _, failure := range []error{nil, fmt.Errorf("its kubeconfig: %w", ErrNotFound)} {
		on := Installation{Management: &memory{stored: freshCluster()}}
		on.ConnectWorkload = func(context.Context, FoundCluster) (Client, error) { return nil, failure }
		_, err := shared().CreateNodePool(t.Context(), on, withoutServing)
		equal(t, errorsIn(t, err), []string{"error not-seen operator"})
	}
}

func TestServingByItselfTakesTheServersSettings(t *testing.T) {
	server := &memory{stored: freshCluster()}
	kubeconfig := `{"clusters": [{"cluster": {"server": "https://api.example.io", "certificate-authority-data": "YQ=="}}]}`
	server.stored["secrets"] = append(server.stored["secrets"], Object{
		"kind": "Secret", "metadata": map[string]any{"name": "wc1-kubeconfig"}, "data": map[string]any{"value": []byte(kubeconfig)},
	})
	on := Installation{Management: server, Options: LiveOptions{
		TenantServiceAccount: Ptr(""), ModelsCertificateIssuer: "private-ca", IssuerURL: "https://dex.example.io", ClientID: "models",
	}}
	enabled := must(shared().EnableModelServing(t.Context(), on, EnableArguments{Cluster: "wc1", Manifests: Ptr(true)}))
	slice := fmt.Sprint(enabled.Manifests)
	equal(t, []bool{strings.Contains(slice, "private-ca"), strings.Contains(slice, "serviceAccountName")}, []bool{true, false})
	equal(t, must(shared().PortalFields(t.Context(), enabled)).Cache.Enabled, false)
	equal(t, must(shared().ListNodePools(t.Context(), on, Target{Cluster: "wc1"})).Backend.Status, PresencePresent)

	on.Workload = &memory{}
	equal(t, must(shared().DisableModelServing(t.Context(), on, DisableArguments{Cluster: "wc1"})).Partial, false)
	equal(t, len(server.stored["ocirepositories"]), 0)
}

func TestARefusalGivesThePortalItsNodesAndModels(t *testing.T) {
	about := &About{Nodes: []string{"node-1"}, Models: []string{"chat"}}
	refusal := &RefusedError{Findings: []Finding{{Code: CodePoolInUse, Severity: SeverityError, Message: "it is busy", About: about}}}
	refused := must(shared().PortalFields(t.Context(), refusal)).Refused
	equal(t, [][]string{refused.Nodes, refused.Models}, [][]string{about.Nodes, about.Models})
}
