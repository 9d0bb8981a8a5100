package gpupool

import "context"

// A Resolver asks a registry, with a client of your choice.
type Resolver func(context.Context, ChartQuery) (ResolvedChart, error)

// Pin writes versions and digests into a request file, and keeps its comments and layout. It asks for each chart once.
// Unlike the command, it does not check the values against the chart's own schema.
func (c *Composer) Pin(ctx context.Context, request File, options PinOptions, resolve Resolver) (*Requests, error) {
	args := arguments{"files": []File{request}, "options": options}
	queries, err := call[[]ChartQuery](ctx, c, "pinQueries", args)
	if err != nil {
		return nil, err
	}
	answers := make([]ResolvedChart, len(queries))
	for i, query := range queries {
		if answers[i], err = resolve(ctx, query); err != nil {
			return nil, err
		}
	}
	args["answers"] = answers
	return call[*Requests](ctx, c, "pin", args)
}

// SelectVersion returns the highest version among a repository's tags that lies in a range, or "" if there is none.
func (c *Composer) SelectVersion(ctx context.Context, versionRange string, tags []string) (string, error) {
	return call[string](ctx, c, "selectVersion", arguments{"range": versionRange, "tags": orEmpty(tags)})
}
