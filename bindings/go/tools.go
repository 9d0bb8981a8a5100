package gpupool

import (
	"context"
	_ "embed"
	"encoding/json"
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

// CheckArguments returns the faults of create_node_pool's arguments that show without a cluster, as a *RefusedError,
// or else the warnings.
func (c *Composer) CheckArguments(ctx context.Context, toolArguments any) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "checkArguments", arguments{"arguments": toolArguments}))
}
