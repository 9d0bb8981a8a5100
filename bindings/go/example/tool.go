package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	gpupool "gpu-pool-composer/bindings/go"
)

// callTool is the handler. An MCP server lists gpupool.Tools() for it, and sends a refusal as an error result.
func callTool(ctx context.Context, composer *gpupool.Composer, on gpupool.Installation, tool string, call json.RawMessage) (answer any, isRefused bool, err error) {
	switch tool {
	case "create_node_pool":
		answer, err = composer.CreateNodePool(ctx, on, call)
	case "delete_node_pool":
		answer, err = composer.DeleteNodePool(ctx, on, call)
	default:
		err = fmt.Errorf("there is no tool %q", tool)
	}
	var refused *gpupool.RefusedError
	if errors.As(err, &refused) {
		return refused, true, nil
	}
	return answer, false, err
}
