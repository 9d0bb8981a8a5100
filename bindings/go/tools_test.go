package gpupool

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

// memory is one API server, for what only Go's own loops decide. tests/real runs the example against real ones.
type memory struct {
	stored map[string][]Object
	// The errors of the next writes that are no dry run.
	failures []error
	outage   error
	// A plural whose list is answered with 404.
	unserved string
}

func (s *memory) Read(_ context.Context, read Read) (found []Object, _ error) {
	if read.Name == "" && read.Resource == s.unserved {
		return nil, ErrNotFound
	}
	for _, object := range s.stored[read.Resource] {
		if read.Name == "" || read.Name == at(object, "metadata", "name") {
			found = append(found, object)
		}
	}
	return found, s.outage
}

func (s *memory) Write(_ context.Context, write Write, dryRun bool) (err error) {
	if !dryRun && len(s.failures) > 0 {
		err, s.failures = s.failures[0], s.failures[1:]
	}
	if dryRun || err != nil {
		return err
	}
	isIt := func(object Object) bool {
		return at(object, "metadata", "name") == at(write.Object, "metadata", "name")
	}
	s.stored[write.Resource] = slices.DeleteFunc(s.stored[write.Resource], isIt)
	if write.Action != ActionDelete {
		s.stored[write.Resource] = append(s.stored[write.Resource], write.Object)
	}
	return nil
}

var withoutServing = CreateArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4", Serving: Ptr(false)}

func errorsIn(t *testing.T, err error) []string {
	return slices.DeleteFunc(refusal(t, err), func(line string) bool { return !strings.HasPrefix(line, "error") })
}

func TestPlanCreateGivesEveryFaultAtItsField(t *testing.T) {
	server, target := &memory{stored: freshCluster()}, Target{Cluster: "wc1", Namespace: "org-acme"}
	pool := NewPool{Name: "GPU", Sizes: []string{"xlage", SizeMetal}, MaxGPUs: Ptr(0), Prewarm: Ptr(true), Serving: Ptr(false)}
	_, err := shared().PlanCreate(t.Context(), server.Read, target, pool, LiveOptions{})
	equal(t, errorsIn(t, err), []string{
		"error out-of-range maxGpus", "error invalid-value name", "error prewarm-unavailable prewarm",
		"error invalid-value sizes[0]", "error size-not-in-family sizes[1]",
	})
	equal(t, errors.Is(err, ErrInvalidArgument), true)

	pool = NewPool{Name: "gpu-l4", Sizes: []string{SizeMetal}, Serving: Ptr(false)}
	_, err = shared().PlanCreate(t.Context(), server.Read, target, pool, LiveOptions{})
	equal(t, []any{errorsIn(t, err), errors.Is(err, ErrInvalidArgument)}, []any{[]string{"error size-not-in-family sizes[0]"}, false})

	_, err = shared().CheckArguments(t.Context(), json.RawMessage(`{"cluster": "wc1", "name": "gpu-l4", "maxGpus": "4"}`))
	equal(t, errorsIn(t, err), []string{"error wrong-type maxGpus"})
}

func TestAReleasedReaderIsNeverAskedForTheWorkloadCluster(t *testing.T) {
	server, target := &memory{stored: freshCluster()}, Target{Cluster: "wc1", Namespace: "org-acme"}
	at(server.stored["helmreleases"][0], "spec", "values", "global").(map[string]any)["managementCluster"] = "wc1"
	asked := 0
	read := func(ctx context.Context, read Read) ([]Object, error) {
		if read.Workload {
			asked++
		}
		return server.Read(ctx, read)
	}
	must(shared().CreateNodePool(t.Context(), Installation{Management: server}, withoutServing))
	must(shared().PlanCreate(t.Context(), read, target, NewPool{Name: "gpu-t4", Serving: Ptr(false)}, LiveOptions{}))
	must(shared().PlanDelete(t.Context(), read, target, "gpu-l4", LiveOptions{}))
	equal(t, must(shared().ClusterStatus(t.Context(), read, target, "")).Pools[0].Steps[2].State, StepStateUnknown)
	equal(t, asked, 0)
	listed := must(shared().ListNodePools(t.Context(), Installation{Management: server}, target))
	equal(t, listed.Pools[0].Steps[2].State, StepStateDone)
}

func TestAConflictIsDecidedAgainAndAnotherFailureSaysHowFarItCame(t *testing.T) {
	server := &memory{stored: freshCluster(), failures: []error{nil, ErrConflict}}
	on := Installation{Management: server}
	created := must(shared().CreateNodePool(t.Context(), on, withoutServing))
	equal(t, []any{len(created.Objects), created.Pools[0].Impact}, []any{4, ImpactCreatesPool})

	down := errors.New("it is down")
	server.failures = []error{nil, down}
	call := DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4"}
	_, err := shared().DeleteNodePool(t.Context(), on, call)
	equal(t, errors.Is(err, down) && strings.Contains(err.Error(), "after 1 writes"), true)
	deleted := must(shared().DeleteNodePool(t.Context(), on, call))
	equal(t, []any{len(deleted.Objects), deleted.LastPool, deleted.Partial}, []any{3, true, false})
}

func TestAWorkloadClusterThatFailsIsSaidAndNotTakenForEmpty(t *testing.T) {
	on := Installation{Management: &memory{stored: freshCluster()}, Workload: &memory{outage: errors.New("no route")}}
	_, err := shared().CreateNodePool(t.Context(), on, withoutServing)
	equal(t, errorsIn(t, err), []string{"error not-seen operator"})
	equal(t, strings.Contains(err.Error(), "no route"), true)
}

func TestAListThatIsNotServedIsNotTakenForEmpty(t *testing.T) {
	server, target := &memory{stored: freshCluster()}, Target{Cluster: "wc1", Namespace: "org-acme"}
	on := Installation{Management: server}
	must(shared().CreateNodePool(t.Context(), on, withoutServing))
	server.unserved = "helmreleases"
	_, err := shared().DeleteNodePool(t.Context(), on, DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4"})
	equal(t, []any{errorsIn(t, err), len(server.stored["ocirepositories"])}, []any{[]string{"error cluster-unavailable cluster"}, 2})
	_, err = shared().ListNodePools(t.Context(), on, target)
	equal(t, errorsIn(t, err), []string{"error cluster-unavailable "})
}

func TestAPoolThatIsNotOfferedNeedsItsAllowanceAndATypoDeletesNothing(t *testing.T) {
	server := &memory{stored: freshCluster()}
	on, call := Installation{Management: server}, withoutServing
	call.Zones = []string{"eu-west-1a"}
	_, err := shared().CreateNodePool(t.Context(), on, call)
	equal(t, errorsIn(t, err), []string{"error not-offered accelerator"})
	call.Allow = []Allowance{AllowanceNotOffered}
	equal(t, len(must(shared().CreateNodePool(t.Context(), on, call)).Objects), 4)

	_, err = shared().DeleteNodePool(t.Context(), on, DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-typo"})
	equal(t, []any{errorsIn(t, err), len(server.stored["ocirepositories"])}, []any{[]string{"error not-found name"}, 2})
}

func TestChartsComeThroughTheCallersClient(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	on := Installation{Management: &memory{stored: freshCluster()}}
	on.Charts = func(_ context.Context, query ChartQuery) (ResolvedChart, []File, error) {
		if strings.HasSuffix(query.URL, "gpu-operator") {
			return ResolvedChart{}, nil, errors.New("it is down")
		}
		return ResolvedChart{Version: "0.8.3", Digest: digest, DeclaredVersion: "0.8.3"}, nil, nil
	}
	_, err := shared().CreateNodePool(t.Context(), on, withoutServing)
	equal(t, errorsIn(t, err), []string{"error registry-unavailable operatorVersion"})

	alone := withoutServing
	alone.Operator, alone.Mode = Ptr(false), ModeCommit
	created := must(shared().CreateNodePool(t.Context(), on, alone))
	equal(t, []any{created.ChartVersion, strings.Contains(created.Commit.Write["wc1-gpu-l4.yaml"], digest)}, []any{"0.8.3", true})
}

func TestTheEmbeddedToolsAreTheLibrarys(t *testing.T) {
	equal(t, string(tools), string(must(os.ReadFile("../../schemas/tools.json"))))
	equal(t, must(Tools())[1].Name, "delete_node_pool")
}
