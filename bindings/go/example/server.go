package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	gpupool "gpu-pool-composer/bindings/go"
)

// A handler answers the calls of all five tools.
type handler struct {
	composer *gpupool.Composer
	on       gpupool.Installation
	deadline time.Duration
}

// newServer lists the tools with the library's own schemas.
func newServer(h handler) (*server.MCPServer, error) {
	tools, err := gpupool.Tools()
	if err != nil {
		return nil, err
	}
	made := server.NewMCPServer("gpu-pools", "0.1.0", server.WithToolCapabilities(false), server.WithRecovery())
	for _, tool := range tools {
		listed := mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.InputSchema)
		listed.Title, listed.RawOutputSchema = tool.Title, tool.OutputSchema
		if err := json.Unmarshal(tool.Annotations, &listed.Annotations); err != nil {
			return nil, err
		}
		made.AddTool(listed, h.handle)
	}
	return made, nil
}

func (h handler) handle(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result, err := h.call(ctx, request.Params.Name, request.GetRawArguments())
	if refused := new(*gpupool.RefusedError); errors.As(err, refused) {
		return h.refusal(ctx, *refused)
	} else if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	return mcp.NewToolResultStructuredOnly(result), nil
}

func (h handler) call(ctx context.Context, tool string, arguments any) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, h.deadline)
	defer cancel()
	switch tool {
	case "create_node_pool":
		return h.composer.CreateNodePool(ctx, h.on, arguments)
	case "delete_node_pool":
		return h.composer.DeleteNodePool(ctx, h.on, arguments)
	case "list_node_pools":
		return h.composer.ListNodePools(ctx, h.on, arguments)
	case "enable_model_serving":
		return h.composer.EnableModelServing(ctx, h.on, arguments)
	case "disable_model_serving":
		return h.composer.DisableModelServing(ctx, h.on, arguments)
	}
	return nil, fmt.Errorf("there is no tool %q", tool)
}

// refusal answers with text alone. A client holds structured content to the tool's output schema even beside isError,
// and would show its own complaint in place of the findings.
func (h handler) refusal(ctx context.Context, refused *gpupool.RefusedError) (*mcp.CallToolResult, error) {
	portal, err := h.composer.PortalFields(ctx, refused)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(struct {
		Findings []gpupool.Finding `json:"findings"`
		Refused  *gpupool.Refused  `json:"refused,omitempty"`
	}{refused.Findings, portal.Refused})
	return mcp.NewToolResultError(string(text)), err
}
