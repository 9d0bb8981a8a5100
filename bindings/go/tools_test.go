package gpupool

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// memory is one API server, for what crosses into Go. tests/real runs the example against real ones.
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

func TestCreateGivesEveryFaultAtItsArgument(t *testing.T) {
	on, call := Installation{Management: &memory{stored: freshCluster()}}, withoutServing
	call.Name, call.Sizes, call.MaxGPUs, call.Prewarm = "GPU", []string{"xlage", SizeMetal}, Ptr(0), Ptr(true)
	_, err := shared().CreateNodePool(t.Context(), on, call)
	equal(t, errorsIn(t, err), []string{
		"error out-of-range maxGpus", "error invalid-value name", "error prewarm-unavailable prewarm",
		"error invalid-value sizes[0]", "error size-not-in-family sizes[1]",
	})

	call = withoutServing
	call.Sizes = []string{SizeMetal}
	_, err = shared().CreateNodePool(t.Context(), on, call)
	equal(t, errorsIn(t, err), []string{"error size-not-in-family sizes[0]"})

	_, err = shared().CheckArguments(t.Context(), json.RawMessage(`{"cluster": "wc1", "name": "gpu-l4", "maxGpus": "4"}`))
	equal(t, errorsIn(t, err), []string{"error wrong-type maxGpus"})
}

// readFunc is a Client that only reads.
type readFunc func(Read) ([]Object, error)

func (f readFunc) Read(_ context.Context, read Read) ([]Object, error) { return f(read) }
func (readFunc) Write(context.Context, Write, bool) error              { return ErrForbidden }

func TestNodesAreSeenWithoutASecondClientOnlyOnTheManagementClusterItself(t *testing.T) {
	server, target := &memory{stored: freshCluster()}, Target{Cluster: "wc1", Namespace: "org-acme"}
	on := Installation{Management: server}
	must(shared().CreateNodePool(t.Context(), on, withoutServing))
	equal(t, must(shared().ListNodePools(t.Context(), on, target)).Pools[0].Steps[2].State, StepStateUnknown)
	on.Management = &memory{stored: freshCluster()}
	at(on.Management.(*memory).stored["helmreleases"][0], "spec", "values", "global").(map[string]any)["managementCluster"] = "wc1"
	must(shared().CreateNodePool(t.Context(), on, withoutServing))
	equal(t, must(shared().ListNodePools(t.Context(), on, target)).Pools[0].Steps[2].State, StepStateDone)
}

func TestTheReadsOfABatchAreMadeAtOnce(t *testing.T) {
	// Each of the first batch's three reads waits for the other two.
	var arrived sync.WaitGroup
	var count atomic.Int32
	arrived.Add(3)
	together := readFunc(func(Read) ([]Object, error) {
		if count.Add(1) <= 3 {
			arrived.Done()
			arrived.Wait()
		}
		return nil, nil
	})
	_, err := shared().NodePoolStatus(t.Context(), Installation{Management: together}, Target{Cluster: "wc1", Namespace: "org-acme"}, "")
	equal(t, errorsIn(t, err), []string{"error not-found "})
}

func TestAConflictIsDecidedAgainAndAnotherFailureIsPartial(t *testing.T) {
	server := &memory{stored: freshCluster(), failures: []error{nil, ErrConflict}}
	on := Installation{Management: server}
	created := must(shared().CreateNodePool(t.Context(), on, withoutServing))
	equal(t, []any{len(created.Objects), created.Pools[0].Impact}, []any{4, ImpactCreatesPool})

	server.failures = []error{nil, errors.New("it is \xffdown")}
	call := DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4"}
	cut := must(shared().DeleteNodePool(t.Context(), on, call))
	equal(t, []any{cut.Partial, len(cut.Objects), len(cut.Pending)}, []any{true, 1, 3})
	equal(t, strings.Contains(cut.Findings[len(cut.Findings)-1].Message, "it is ?down"), true)
	deleted := must(shared().DeleteNodePool(t.Context(), on, call))
	equal(t, []any{len(deleted.Objects), deleted.LastPool, deleted.Partial}, []any{3, true, false})
}

// spoiling is a server whose objects stop being UTF-8 at its first write.
type spoiling struct{ *memory }

func (s spoiling) Write(ctx context.Context, write Write, dryRun bool) error {
	if !dryRun {
		s.stored["clusters"][0]["note"] = "\xff"
	}
	return s.memory.Write(ctx, write, dryRun)
}

func TestAnObjectThatCannotBeHandedOverDoesNotHideWhatWasWritten(t *testing.T) {
	server := &memory{stored: freshCluster()}
	must(shared().CreateNodePool(t.Context(), Installation{Management: server}, withoutServing))
	call := DeleteArguments{Cluster: "wc1", Namespace: "org-acme", Name: "gpu-l4"}
	deleted := must(shared().DeleteNodePool(t.Context(), Installation{Management: spoiling{server}}, call))
	equal(t, []any{deleted.Partial, len(deleted.Objects)}, []any{true, 4})
}

func TestACallThatIsCancelledBeforeAnyWriteHasTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancelling := readFunc(func(Read) ([]Object, error) {
		cancel()
		return nil, ctx.Err()
	})
	_, err := shared().CreateNodePool(ctx, Installation{Management: cancelling}, withoutServing)
	equal(t, []any{errors.Is(err, context.Canceled), errorsIn(t, err)}, []any{true, []string{"error cluster-unavailable cluster"}})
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
	equal(t, errorsIn(t, err), []string{"error cluster-unavailable cluster"})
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
