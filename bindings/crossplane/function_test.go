package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/crossplane/function-sdk-go"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	gpupool "gpu-pool-composer/bindings/go"
)

const (
	source  = "ocirepository-wc1-gpu-l4"
	release = "helmrelease-wc1-gpu-l4"
)

func TestTheObjectsOfEachFixtureWithoutCredentialsAreThoseOfCompose(t *testing.T) {
	composer := must(gpupool.New(t.Context()))
	fixtures := must(filepath.Glob("../../fixtures/requests/*"))
	if len(fixtures) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, fixture := range fixtures {
		// Go's YAML reader lacks JSON's escape for a character beyond the first plane.
		content := strings.NewReplacer(`\ud83e\uddea`, "\U0001F9EA", "nodes:not-a-real-password@", "").Replace(read(fixture))
		spec := parse(content)[0]
		delete(spec["cluster"].(object), "uid")
		delete(spec["cluster"].(object), "registryCredentials")
		want := must(composer.ComposeFiles(t.Context(), gpupool.File{Content: []byte(text(spec))}))

		spec["crossplane"] = object{"compositionRef": object{"name": "gpu-cluster"}}
		namespace := at(object(want.Objects[0]), "metadata.namespace")
		answer := run(t, example(object{"spec": spec, "metadata.namespace": namespace}), nil)
		got := desired(answer)
		assertEqual(t, len(got), len(want.Objects))
		for _, composed := range want.Objects {
			name := strings.ToLower(composed["kind"].(string)) + "-" + at(object(composed), "metadata.name").(string)
			assertEqual(t, got[name], composed)
		}
		assertEqual(t, len(results(answer, fnv1.Severity_SEVERITY_WARNING)), len(want.Warnings))
	}
}

func TestAWarningIsAResultAtItsField(t *testing.T) {
	assertEqual(t, len(run(t, example(nil), nil).GetResults()), 0)
	answer := run(t, example(object{"spec.pools.1.chart.version": "0.99.0"}), nil)
	assertSays(t, results(answer, fnv1.Severity_SEVERITY_WARNING), "[chart-unknown]: spec.pools[1].chart.version")
}

// Crossplane reads only the first fatal result.
func assertFatal(t *testing.T, answer *fnv1.RunFunctionResponse, words ...string) {
	t.Helper()
	fatal := results(answer, fnv1.Severity_SEVERITY_FATAL)
	assertEqual(t, []any{len(fatal), answer.GetDesired(), answer.GetMeta().GetTag()}, []any{1, nil, "round"})
	assertSays(t, fatal, words...)
}

func TestAFaultyCompositeIsFatalAndNamesEachField(t *testing.T) {
	observed := desired(run(t, example(nil), nil))
	answer := call(t, shared(), requestFor(example(object{
		"spec.pools.0.maxGpus":             0,
		"spec.pools.1.sizes":               []any{"metal"},
		"spec.operator.chart.version":      "1.x",
		"spec.cluster.registryCredentials": object{"a.example": object{"password": "hunter2-hunter2"}},
	}), observed))
	assertFatal(t, answer, "spec.pools[0].maxGpus", "spec.pools[1].sizes[0]", "spec.operator.chart.version", "spec.cluster.registryCredentials")
	if strings.Contains(answer.String(), "hunter2") {
		t.Error("the answer shows the password")
	}
	assertFatal(t, call(t, shared(), requestFor(nil, observed)), "spec")
}

func TestATimeoutIsFatal(t *testing.T) {
	hasty := start("hasty", withFlags("--timeout", "1ns"))
	assertFatal(t, call(t, hasty, requestFor(example(nil), nil)), "deadline exceeded")
}

func TestATrapIsFatal(t *testing.T) {
	composer := must(gpupool.New(t.Context(), gpupool.WithMemoryLimit(8<<20)))
	cramped := start("cramped", func(socket string) error {
		return sdk.Serve(&function{composer: composer, timeout: time.Minute}, sdk.Listen("unix", socket), sdk.Insecure(true), sdk.WithMetricsServer(""))
	})
	large := example(object{"spec.pools.0.extraValues": object{"global": slices.Repeat([]any{1}, 300_000)}})
	assertFatal(t, call(t, cramped, requestFor(large, nil)), "aborted")
}

func TestAChangeThatReplacesNodesIsHeldBackUntilTheCompositeConsentsToIt(t *testing.T) {
	observed := desired(run(t, example(nil), nil))
	changes := object{"spec.pools.0.accelerator": "nvidia-t4", "spec.pools.1.consolidateAfter": "1h"}
	held := run(t, example(changes), observed)
	assertEqual(t, at(desired(held)[release], "spec.values"), at(observed[release], "spec.values"))
	assertEqual(t, at(desired(held)["helmrelease-wc1-gpu-l40s"], "spec.values.pool.consolidateAfter"), "1h")
	assertEqual(t, slices.Sorted(maps.Keys(desired(held))), slices.Sorted(maps.Keys(observed)))
	fingerprint := status(held, "pools.0.heldBack.fingerprint").(string)
	assertSays(t, results(held, fnv1.Severity_SEVERITY_WARNING), "[replaces-nodes]: spec.pools[0]", fingerprint)

	changes["metadata.annotations"] = object{"gpu-pool-composer/consent": fingerprint}
	accelerator := func() any {
		return at(desired(run(t, example(changes), observed))[release], "spec.values.pool.accelerator")
	}
	assertEqual(t, accelerator(), "nvidia-t4")
	changes["spec.pools.0.accelerator"] = "nvidia-a10g"
	assertEqual(t, accelerator(), "nvidia-l4")
}

func TestARemovedPoolIsNoLongerReturned(t *testing.T) {
	composite := example(nil)
	observed := desired(run(t, composite, nil))
	put(composite, "spec.pools", at(composite, "spec.pools").([]any)[:1])
	names := slices.Sorted(maps.Keys(desired(run(t, composite, observed))))
	assertEqual(t, names, []string{release, "helmrelease-wc1-gpu-operator", source, "ocirepository-wc1-gpu-operator"})
}

func TestReadinessOnEachStateThatFluxWasRecordedIn(t *testing.T) {
	// ready-range is not among these, since the composite asks for a pin.
	ready := []string{"ready-digest", "ready-new-tag-old-digest", "ready-tag", "ready-upgraded", "reinstall-over-terminating-helm3-defaults"}
	stalled := []string{"image-upgrade-rolled-back", "install-stalled", "upgrade-stalled"}
	var gotReady, gotStalled []string
	for _, file := range must(filepath.Glob("../../fixtures/flux-states/*.yaml")) {
		state, recorded := strings.TrimSuffix(filepath.Base(file), ".yaml"), parse(read(file))
		composite := example(object{"spec.operator": nil})
		put(composite, "spec.pools", at(composite, "spec.pools").([]any)[:1])
		if tag := at(recorded[0], "spec.ref.tag"); tag != nil {
			put(composite, "spec.pools.0.chart", object{"version": tag, "digest": at(recorded[0], "spec.ref.digest")})
		}
		observed := desired(run(t, composite, nil))
		for _, then := range recorded {
			now := observed[strings.ToLower(then["kind"].(string))+"-wc1-gpu-l4"]
			now["status"] = then["status"]
			for _, part := range []string{"metadata", "spec"} {
				entries, _ := then[part].(object)
				maps.Copy(now[part].(object), entries)
			}
		}
		answer := run(t, composite, observed)
		isReady := status(answer, "pools.0.ready").(bool)
		for _, name := range []string{source, release} {
			assertEqual(t, answer.GetDesired().GetResources()[name].GetReady() == fnv1.Ready_READY_TRUE, isReady)
		}
		assertEqual(t, answer.GetDesired().GetComposite().GetReady() != fnv1.Ready_READY_FALSE, isReady)
		if isReady {
			gotReady = append(gotReady, state)
		}
		if status(answer, "pools.0.stalled").(bool) {
			gotStalled = append(gotStalled, state)
		}
	}
	assertEqual(t, gotReady, ready)
	assertEqual(t, gotStalled, stalled)
}

func TestTheStatusHasEachPoolsChartAndCeiling(t *testing.T) {
	answer := run(t, example(nil), nil)
	assertEqual(t, status(answer, "pools.1.version"), "0.8.0")
	// Two g6e.2xlarge at $2.8035 an hour, and four g6.4xlarge at $1.65466, for 730 hours.
	assertEqual(t, status(answer, "pools.1.ceilingPerMonthUSD"), 4093.11)
	assertEqual(t, status(answer, "ceilingPerMonthUSD"), 8924.72)
}

func TestAnObjectThatExistsAlreadyIsAskedForAndThenRefused(t *testing.T) {
	first := run(t, example(nil), nil)
	request := requestFor(example(nil), nil)
	request.RequiredResources = map[string]*fnv1.Resources{}
	for name, selector := range first.GetRequirements().GetResources() {
		request.RequiredResources[name] = &fnv1.Resources{}
		if selector.GetKind() == "HelmRelease" && selector.GetNamespace() == "org-acme" && selector.GetMatchName() == "wc1-gpu-l4" {
			request.RequiredResources[name].Items = []*fnv1.Resource{resourceOf(desired(first)[release])}
		}
	}
	assertFatal(t, call(t, shared(), request), "[not-ours]: spec.pools[0]")
}

func TestWhatEarlierStepsDesireIsKept(t *testing.T) {
	theirs := object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": "notes"}}
	request := requestFor(example(nil), map[string]object{"notes": theirs})
	request.Desired = &fnv1.State{
		Composite: resourceOf(object{"status": object{"team": "research"}}),
		Resources: map[string]*fnv1.Resource{"notes": resourceOf(theirs)},
	}
	answer := call(t, shared(), request)
	assertEqual(t, []any{desired(answer)["notes"], len(desired(answer))}, []any{theirs, 7})
	assertEqual(t, []any{status(answer, "team"), status(answer, "pools.0.name")}, []any{"research", "wc1-gpu-l4"})
}
