package gpupool

import "context"

// A Renderer runs `helm template` for one job, and then each of its post-renderers, with a Helm of your choice.
//
// As Flux does, give a chart from an OCIRepository the version <version>+<first 12 hex digits of its digest>, in the place
// of any build metadata. Skip the chart's schema if the job has SkipsSchema. Put the chart's own files into Files, named from
// its top, or the plan warns cannot-tell. Put a failure of the chart or of a tool into Failure. An error ends the plan.
type Renderer func(context.Context, RenderJob) (RenderedChart, error)

// PlanRendered is like PlanRepositories, and takes each pool's impact from what its charts render. The jobs' values hold
// credentials. A pool whose new state fails to render gives a *RefusedError with the reason, less those credentials.
func (c *Composer) PlanRendered(ctx context.Context, before, after Repository, render Renderer, allowed ...string) (*Plan, error) {
	args := arguments{"old": before, "new": after, "allow": allowed}
	jobs, err := call[[]RenderJob](ctx, c, "renderJobs", args)
	if err != nil {
		return nil, err
	}
	answers := make([]RenderedChart, len(jobs))
	for i, job := range jobs {
		if answers[i], err = render(ctx, job); err != nil {
			return nil, err
		}
		answers[i].ID = job.ID
	}
	args["rendered"] = answers
	return call[*Plan](ctx, c, "planRendered", args)
}
