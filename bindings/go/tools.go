package gpupool

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"time"
)

//go:generate cp ../../schemas/tools.json tools.json

//go:embed tools.json
var tools []byte

// A Tool is create_node_pool or delete_node_pool, as an MCP server lists it.
type Tool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	// The schema of a RefusedError. MCP itself has no key for this.
	RefusalSchema json.RawMessage `json:"refusalSchema"`
}

// Tools returns the two tools with their JSON Schemas.
func Tools() ([]Tool, error) {
	var listed []Tool
	err := unmarshal(tools, &listed)
	return listed, err
}

// A ChartPuller asks a registry, with a client of your choice. The files are the chart's values.yaml and those below
// files/model-serving/presets/, each named by its path in the chart.
type ChartPuller func(context.Context, ChartQuery) (ResolvedChart, []File, error)

// An Installation is what the tools work on. Only Management is required, and a result says what it lacks for want of
// the rest.
type Installation struct {
	Management Client
	// The cluster that the call is about. The management cluster's own pools need none.
	Workload Client
	Options  LiveOptions
	// With this, charts are pinned by digest, and presets and images are read from them.
	Charts ChartPuller
	// For commit mode, the files that the GitOps folder has, named without a directory. An empty folder is not nil.
	Folder []File
	// How long DeleteNodePool waits for Flux between its steps, all told. With 0 it does not wait.
	Patience time.Duration
}

// Created is the result of CreateNodePool. As JSON, it is the tool's answer.
type Created struct {
	CreateResult
	// In commit mode, the Secrets that the folder lacks, by file name. Encrypt each, and commit it with the rest.
	Secrets map[string]Credential `json:"-"`
}

// CreateNodePool does all that cluster-manager's create_node_pool does, writes included.
//
// The arguments are the tool's own: a json.RawMessage, a map, or CreateArguments. A *RefusedError has every fault, each
// at the name of an argument.
func (c *Composer) CreateNodePool(ctx context.Context, on Installation, toolArguments any) (*Created, error) {
	args := on.arguments(arguments{"arguments": toolArguments})
	var charts []pulledChart
	progress := progress{on: on}
	for {
		if on.Charts != nil {
			args["charts"] = orEmpty(charts)
		}
		step, err := decide[struct {
			Charts  []ChartQuery
			Result  CreateResult
			Writes  []Write
			Secrets map[string]Credential
		}](ctx, c, on.read, "createNodePool", args)
		if err != nil {
			return nil, err
		}
		for _, query := range step.Charts {
			charts = append(charts, pull(ctx, on.Charts, query))
		}
		if len(step.Charts) > 0 {
			continue
		}
		if done, err := progress.attempt(ctx, step.Writes, &step.Result.Objects, &step.Result.Pools); err != nil {
			return nil, err
		} else if done {
			return &Created{step.Result, step.Secrets}, nil
		}
		delete(args, "observations")
	}
}

type pulledChart struct {
	URL      string         `json:"url"`
	Resolved *ResolvedChart `json:"resolved"`
	Files    []File         `json:"files"`
	Failure  string         `json:"failure"`
}

// pull leaves it to the decision whether it can do without a chart that cannot be had.
func pull(ctx context.Context, puller ChartPuller, query ChartQuery) pulledChart {
	resolved, files, err := puller(ctx, query)
	if err != nil {
		return pulledChart{URL: query.URL, Failure: err.Error()}
	}
	return pulledChart{URL: query.URL, Resolved: &resolved, Files: files}
}

// DeleteNodePool does all that cluster-manager's delete_node_pool does, writes included. It takes its arguments as
// CreateNodePool does.
//
// The last pool's serving is taken down in steps. If the installation's patience runs out, the result is Partial, and
// the same call goes on from there.
func (c *Composer) DeleteNodePool(ctx context.Context, on Installation, toolArguments any) (*DeleteResult, error) {
	deadline := time.Now().Add(on.Patience)
	result, hasWritten, err := c.deleteOnce(ctx, on, "deleteNodePool", toolArguments)
	for err == nil && (hasWritten || result.Partial) {
		if !hasWritten && time.Now().After(deadline) {
			break
		} else if !hasWritten {
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
		op := "finishDeletion"
		if result.PoolPending {
			op = "deleteNodePool"
		}
		var next *DeleteResult
		if next, hasWritten, err = c.deleteOnce(ctx, on, op, toolArguments); err == nil {
			result.extend(next)
			// Something that puts an object back at once must not keep this going for ever.
			hasWritten = hasWritten && time.Since(deadline) < 15*time.Second
		}
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// deleteOnce decides and writes one round, and says whether anything was written.
func (c *Composer) deleteOnce(ctx context.Context, on Installation, op string, toolArguments any) (*DeleteResult, bool, error) {
	progress := progress{on: on}
	for {
		round, err := decide[struct {
			Result DeleteResult
			Writes []Write
		}](ctx, c, on.read, op, on.arguments(arguments{"arguments": toolArguments}))
		if err != nil {
			return nil, false, err
		}
		if done, err := progress.attempt(ctx, round.Writes, &round.Result.Objects, &round.Result.Pools); done || err != nil {
			return &round.Result, len(progress.objects) > 0, err
		}
	}
}

// extend takes in the result of the next round.
func (r *DeleteResult) extend(next *DeleteResult) {
	r.Objects = append(r.Objects, next.Objects...)
	for _, finding := range next.Findings {
		if !slices.Contains(r.Findings, finding) {
			r.Findings = append(r.Findings, finding)
		}
	}
	r.Pending, r.NextStep, r.Partial, r.PoolPending = next.Pending, next.NextStep, next.Partial, next.PoolPending
	r.Unseen = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Unseen, next.Unseen))))
	r.LastPool = r.LastPool || next.LastPool
}

// ListNodePools is ClusterStatus with a look at the workload cluster, so that each pool's phase takes its nodes into
// account.
func (c *Composer) ListNodePools(ctx context.Context, on Installation, target Target) (*ClusterStatus, error) {
	return decide[*ClusterStatus](ctx, c, on.read, "clusterStatus", on.arguments(arguments{"target": target}))
}

// CheckArguments returns the faults of create_node_pool's arguments that show without a cluster, as a *RefusedError,
// or else the warnings.
func (c *Composer) CheckArguments(ctx context.Context, toolArguments any) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "checkArguments", arguments{"arguments": toolArguments}))
}
