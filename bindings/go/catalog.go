package gpupool

import (
	"context"
	"encoding/json"
)

// Accelerators lists what a pool can run on.
func (c *Composer) Accelerators(ctx context.Context) ([]Accelerator, error) {
	return call[[]Accelerator](ctx, c, "accelerators", arguments{})
}

// RequestSchema returns the JSON Schema of a request for one chart version, or with "" for the newest known.
func (c *Composer) RequestSchema(ctx context.Context, chartVersion string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, "requestSchema", arguments{"chartVersion": orNull(chartVersion)})
}

// ValuesSchema returns the JSON Schema of the values of one chart version, or with "" of the newest known.
func (c *Composer) ValuesSchema(ctx context.Context, chartVersion string) (json.RawMessage, error) {
	return call[json.RawMessage](ctx, c, "valuesSchema", arguments{"chartVersion": orNull(chartVersion)})
}
