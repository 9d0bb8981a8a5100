package gpupool

import "context"

// Import turns existing pairs into requests that give the same values. Its warnings name what was not carried over.
func (c *Composer) Import(ctx context.Context, options ImportOptions, manifests ...File) (*Requests, error) {
	return call[*Requests](ctx, c, "import", arguments{"files": manifests, "options": options})
}
