package gpupool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestABumpIsJudgedByWhatTheChartsRender(t *testing.T) {
	ctx, c := t.Context(), shared()
	with := func(version string) Repository {
		request := fixture("requests/minimal.yaml")
		request.Content = bytes.Replace(request.Content, []byte("0.8.0"), []byte(version), 1)
		return Repository{Files: []File{request}}
	}
	template := "{{ .Release.Name }}"
	plan := func(root string, failure string) (*Plan, error) {
		return c.PlanRendered(ctx, with("0.8.0"), with("0.9.0"), func(_ context.Context, job RenderJob) (RenderedChart, error) {
			equal(t, strings.Contains(fmt.Sprintf("%+v", job), "machineImage"), false)
			size := "15Gi"
			if job.Chart.Version == "0.9.0" && failure != "" {
				return RenderedChart{Failure: failure}, nil
			} else if job.Chart.Version == "0.9.0" {
				size = root
			}
			object := fmt.Sprintf(`{apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: KarpenterMachinePool,
 metadata: {name: a, labels: {helm.sh/chart: pool-%s}}, spec: {ec2NodeClass: {root: %s}}}`, job.Chart.Version, size)
			files := []File{{Name: "templates/pool.yaml", Content: []byte(template)}}
			return RenderedChart{Output: []byte(object), ChartName: "pool", HasSchema: true, Files: files}, nil
		})
	}
	same := must(plan("15Gi", ""))
	equal(t, []any{same.Impact, same.Pools[0].Rendered}, []any{ImpactNone, true})
	equal(t, must(plan("20Gi", "")).Impact, ImpactReplacesNodes)

	template = "{{ .Release.Revision }}"
	unseen := must(plan("15Gi", ""))
	equal(t, []any{same.NeedsReview, unseen.NeedsReview, unseen.Impact}, []any{false, true, ImpactMayReplaceNodes})

	var refused *RefusedError
	_, err := plan("15Gi", "needs a newer cluster")
	equal(t, errors.As(err, &refused) && strings.Contains(err.Error(), "needs a newer cluster"), true)
}

func TestClusterManagersFileIsAdoptedOnlyWhenThatIsAsked(t *testing.T) {
	ctx, c := t.Context(), shared()
	floating := bytes.Replace(fixture("expected/minimal.yaml").Content, []byte("tag: 0.8.0"), []byte("semver: 0.x"), 1)
	folder, request := []File{{Name: "wc1-gpu-l4.yaml", Content: floating}}, fixture("requests/minimal.yaml")
	_, err := c.UpdateFolder(ctx, folder, false, request)
	equal(t, err != nil, true)
	equal(t, strings.Contains(must(c.AdoptFolder(ctx, folder, false, request)).Write["wc1-gpu-l4.yaml"], "tag: 0.8.0"), true)
}

func TestTheFleetHasAPoolWhoseClusterIsGone(t *testing.T) {
	ctx, c := t.Context(), shared()
	objects := must(c.ComposeFiles(ctx, fixture("requests/minimal.yaml"))).Objects
	fleet := must(c.FleetStatus(ctx, Installation{Management: readFunc(func(read Read) ([]Object, error) {
		return map[string][]Object{"ocirepositories": objects[:1], "helmreleases": objects[1:]}[read.Resource], nil
	})}, ""))
	pool := fleet.Pools[0]
	equal(t, []any{pool.Name, pool.Accelerator, pool.Floating, fleet.Findings[0].Code}, []any{"wc1-gpu-l4", "nvidia-l4", false, CodeNotFound})
}
