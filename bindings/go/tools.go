package gpupool

import (
	"context"
	_ "embed"
	"encoding/json"
)

//go:generate cp ../../schemas/tools.json tools.json

//go:embed tools.json
var tools []byte

// A Tool is one of the five tools, as an MCP server lists it.
type Tool struct {
	Name         string          `json:"name"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema"`
	// MCP's hints on whether it only reads, and whether it may destroy something.
	Annotations json.RawMessage `json:"annotations"`
	// The schema of a RefusedError. Send that as text with isError: a client holds any structured content to the output
	// schema, and would show its own error instead.
	RefusalSchema json.RawMessage `json:"refusalSchema"`
}

// Tools returns the five tools with their JSON Schemas.
func Tools() ([]Tool, error) {
	var listed []Tool
	err := unmarshal(tools, &listed)
	return listed, err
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
// at the name of an argument, and means that nothing was written. If the call stops after a write, for an error or
// because ctx ends, the result is Partial: Findings says why, and the same call goes on from there.
func (c *Composer) CreateNodePool(ctx context.Context, on Installation, toolArguments any) (*Created, error) {
	created, err := run[struct {
		Result  CreateResult
		Secrets map[string]Credential
	}](ctx, c, on, "createNodePool", arguments{"arguments": toolArguments})
	if err != nil {
		return nil, err
	}
	return &Created{created.Result, created.Secrets}, nil
}

// DeleteNodePool does all that cluster-manager's delete_node_pool does, writes included. It takes its arguments and
// answers as CreateNodePool does.
//
// The last pool's serving is taken down in rounds. If Flux takes longer than the installation's Patience, the result is
// Partial too.
func (c *Composer) DeleteNodePool(ctx context.Context, on Installation, toolArguments any) (*DeleteResult, error) {
	return run[*DeleteResult](ctx, c, on, "deleteNodePool", arguments{"arguments": toolArguments})
}

// ListNodePools is the tool list_node_pools: a cluster's pools with their phase, sizes and cost, its companions and its
// backend. A Target will do for its arguments.
func (c *Composer) ListNodePools(ctx context.Context, on Installation, toolArguments any) (*ListResult, error) {
	return run[*ListResult](ctx, c, on, "listNodePools", arguments{"arguments": toolArguments})
}

// EnableModelServing is the tool enable_model_serving. It adds serving that needs no pool and outlives the last, and
// answers as CreateNodePool does.
func (c *Composer) EnableModelServing(ctx context.Context, on Installation, toolArguments any) (*EnableResult, error) {
	return run[*EnableResult](ctx, c, on, "enableModelServing", arguments{"arguments": toolArguments})
}

// DisableModelServing is the tool disable_model_serving. It takes serving down in rounds, as DeleteNodePool does with the
// last pool, and leaves the pools.
func (c *Composer) DisableModelServing(ctx context.Context, on Installation, toolArguments any) (*DisableResult, error) {
	return run[*DisableResult](ctx, c, on, "disableModelServing", arguments{"arguments": toolArguments})
}

// PortalFields returns what the Dev Portal reads, for the result of any tool or for its *RefusedError.
func (c *Composer) PortalFields(ctx context.Context, answer any) (*PortalFields, error) {
	return call[*PortalFields](ctx, c, "portalFields", arguments{"answer": answer})
}

// CheckArguments returns the faults of create_node_pool's arguments that show without a cluster, as a *RefusedError,
// or else the warnings.
func (c *Composer) CheckArguments(ctx context.Context, toolArguments any) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "checkArguments", arguments{"arguments": toolArguments}))
}
