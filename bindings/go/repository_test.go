package gpupool

import (
	"bytes"
	"errors"
	"testing"
)

func TestAnOverlayIsPlannedOnceItsBuildIsPassedIn(t *testing.T) {
	ctx, c := t.Context(), shared()
	pool := fixture("expected/minimal.yaml").Content
	with := func(kustomization string) Repository {
		return Repository{Folders: []string{"prod"}, Files: []File{
			{Name: "prod/kustomization.yaml", Content: []byte(kustomization), Discovered: true},
		}}
	}
	before, after := with("resources: [../pool.yaml]"), with("{resources: [../pool.yaml], namespace: org-acme}")
	for _, repository := range []*Repository{&before, &after} {
		equal(t, must(c.Needs(ctx, *repository)).Paths, []string{"pool.yaml"})
		repository.Files = append(repository.Files, File{Name: "pool.yaml", Content: pool, Discovered: true})
	}
	equal(t, must(c.CheckRepository(ctx, after)).Checked, Checked{Pools: 0, PassedOver: 1})
	equal(t, must(c.PlanRepositories(ctx, before, after)).NeedsReview, true)
	equal(t, must(c.PlanRepositories(ctx, before, after, "cannot-tell")).NeedsReview, false)

	build := must(c.Needs(ctx, after)).Builds[0]
	equal(t, []any{build.Folder, build.NeedsFlux, len(build.Files)}, []any{"prod", false, 2})
	after.Built = []Built{{ID: build.ID}}
	equal(t, must(c.CheckRepository(ctx, after)).Checked, Checked{Pools: 0, PassedOver: 1})
	after.Built = []Built{{ID: build.ID, Failure: "no kustomize here"}}
	equal(t, string(must(c.CheckRepository(ctx, after)).Findings[0].Code), "cannot-tell")
	isRefused := true
	after.Built[0].Refused = &isRefused
	equal(t, string(must(c.CheckRepository(ctx, after, "build-fails")).Findings[0].Code), "build-fails")
	after.Built = []Built{{ID: build.ID, Output: bytes.Replace(pool, []byte("nvidia-l4"), []byte("nvidia-t4"), 1)}}
	plan := must(c.PlanRepositories(ctx, before, after))
	equal(t, []any{plan.Impact, plan.NeedsReview}, []any{ImpactReplacesNodes, false})

	after.Built[0].Output = bytes.Replace(pool, []byte("tag: 0.8.0"), []byte("semver: 0.x"), 1)
	var refused *RefusedError
	_, err := c.CheckRepository(ctx, after)
	equal(t, errors.As(err, &refused), true)
	equal(t, len(must(c.CheckRepository(ctx, after, "floating-version")).Findings), 1)
	_, err = c.CheckRepository(ctx, after, "no-such-code")
	equal(t, errors.Is(err, ErrInvalidArgument), true)
}
