package gpupool

import "context"

// Compose checks a request and returns its objects.
func (c *Composer) Compose(ctx context.Context, request Request) (*Composition, error) {
	return call[*Composition](ctx, c, "compose", arguments{"request": request})
}

// ComposeFiles does the same for request files, which are checked together.
func (c *Composer) ComposeFiles(ctx context.Context, files ...File) (*Composition, error) {
	return call[*Composition](ctx, c, "compose", arguments{"files": files})
}

// Check returns a request's warnings, or a *RefusedError.
func (c *Composer) Check(ctx context.Context, request Request) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "check", arguments{"request": request}))
}

// CheckFiles does the same for files of requests and manifests, which are checked together.
func (c *Composer) CheckFiles(ctx context.Context, files ...File) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "check", arguments{"files": files}))
}

// CheckValues does the same for a bare values file of one chart version.
func (c *Composer) CheckValues(ctx context.Context, values File, chartVersion string) ([]Finding, error) {
	return verdict(call[[]Finding](ctx, c, "checkValues", arguments{"files": []File{values}, "chartVersion": chartVersion}))
}

// Render composes requests in the form that a tool takes.
func (c *Composer) Render(ctx context.Context, format Format, requests ...File) (*Rendered, error) {
	return call[*Rendered](ctx, c, "render", arguments{"files": requests, "format": format})
}

// RenderPulumi composes requests as a Pulumi program of this name. With "", it is named after its clusters.
func (c *Composer) RenderPulumi(ctx context.Context, project string, requests ...File) (*Rendered, error) {
	return call[*Rendered](ctx, c, "render", arguments{"files": requests, "format": FormatPulumi, "project": orNull(project)})
}

// UpdateFolder works out the changes that make a folder hold these requests, without credentials or owner references.
// The existing files are named without a directory. Those of releases that are gone are removed only with prune.
func (c *Composer) UpdateFolder(ctx context.Context, existing []File, prune bool, requests ...File) (*FolderUpdate, error) {
	return call[*FolderUpdate](ctx, c, "updateFolder", arguments{"files": requests, "existing": existing, "prune": prune})
}

// AdoptFolder is like UpdateFolder, and takes over cluster-manager's own files if the requests give the same pools.
func (c *Composer) AdoptFolder(ctx context.Context, existing []File, prune bool, requests ...File) (*FolderUpdate, error) {
	return call[*FolderUpdate](ctx, c, "updateFolder", arguments{"files": requests, "existing": existing, "prune": prune, "adopt": true})
}
