package gpupool

import "context"

// ImportOptions hold what manifests do not tell.
type ImportOptions struct {
	// Without it, the newest pool's version is assumed.
	ControlPlaneVersion string `json:"controlPlaneVersion,omitzero"`
	// The versions for charts that float.
	ChartVersion    string `json:"chartVersion,omitzero"`
	OperatorVersion string `json:"operatorVersion,omitzero"`
	ServingVersion  string `json:"servingVersion,omitzero"`
}

// Requests are the result of an import, a snapshot or a pin.
type Requests struct {
	Requests []Request `json:"requests"`
	// A file that holds them.
	Content  []byte    `json:"content"`
	Warnings []Finding `json:"warnings"`
}

// Import turns existing pairs into requests that give the same values. Its warnings name what was not carried over.
func (c *Composer) Import(ctx context.Context, options ImportOptions, manifests ...File) (*Requests, error) {
	return call[*Requests](ctx, c, "import", arguments{"files": manifests, "options": options})
}
