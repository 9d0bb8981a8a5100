package gpupool

import "context"

// A Composition holds the objects of requests that passed every check.
type Composition struct {
	// For each pool its OCIRepository, its Secret if it has credentials, and its HelmRelease; then the companions.
	Objects  []Object      `json:"objects"`
	Pools    []PoolSummary `json:"pools"`
	Warnings []Finding     `json:"warnings"`
}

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

// A Format is a form in which a tool takes the objects. Only the first three hold credentials.
type Format string

// The formats.
const (
	FormatYAML       Format = "yaml"
	FormatJSON       Format = "json"
	FormatSecrets    Format = "secrets"
	FormatArgoCD     Format = "argocd"
	FormatTerraform  Format = "terraform"
	FormatPulumi     Format = "pulumi"
	FormatCrossplane Format = "crossplane"
)

// Rendered is a composition as text for one tool.
type Rendered struct {
	Text     string    `json:"text"`
	Warnings []Finding `json:"warnings"`
}

// Render composes requests in the form that a tool takes.
func (c *Composer) Render(ctx context.Context, format Format, requests ...File) (*Rendered, error) {
	return call[*Rendered](ctx, c, "render", arguments{"files": requests, "format": format})
}

// A FolderUpdate says what to do to a GitOps folder. Files that are right already do not appear.
type FolderUpdate struct {
	// The content of each file to write, by name.
	Write    map[string]string `json:"write"`
	Remove   []string          `json:"remove"`
	Warnings []Finding         `json:"warnings"`
}

// UpdateFolder works out the changes that make a folder hold these requests, without credentials or owner references.
// The existing files are named without a directory. Those of releases that are gone are removed only with prune.
func (c *Composer) UpdateFolder(ctx context.Context, existing []File, prune bool, requests ...File) (*FolderUpdate, error) {
	return call[*FolderUpdate](ctx, c, "updateFolder", arguments{"files": requests, "existing": existing, "prune": prune})
}
