package gpupool

import "context"

// ReadFacts takes the facts of one cluster from its request file, without the credentials.
func (c *Composer) ReadFacts(ctx context.Context, file File) (*ClusterFacts, error) {
	return call[*ClusterFacts](ctx, c, "readFacts", arguments{"files": []File{file}})
}

// PreviewNodePool applies the rules of CreateNodePool to given facts instead of a live cluster. With an error among
// the findings, it returns the preview beside a *RefusedError. The tool's dry run stays the authority.
func (c *Composer) PreviewNodePool(ctx context.Context, toolArguments any, facts ClusterFacts, presets ...File) (*Preview, error) {
	preview, err := call[*Preview](ctx, c, "previewNodePool", arguments{"arguments": toolArguments, "facts": facts, "presets": presets})
	if err == nil {
		_, err = verdict(preview.Findings, nil)
	}
	return preview, err
}
