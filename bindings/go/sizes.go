package gpupool

import "context"

// Sizes lists sizes with their prices, and finds the one that hosts each preset. The files hold ServingPresets, or the
// ConfigMaps that publish them.
func (c *Composer) Sizes(ctx context.Context, query SizeQuery, presets ...File) (*Sizes, error) {
	return call[*Sizes](ctx, c, "sizes", arguments{"query": query, "presets": presets})
}

// SizesForModel also places the model that these files describe: those of its folder, from [ReadModel], or its
// config.json alone. The query's Model adds what they do not tell, such as a context or the weights. The answer is the
// row named "model".
func (c *Composer) SizesForModel(ctx context.Context, query SizeQuery, files ...ModelFile) (*Sizes, error) {
	return call[*Sizes](ctx, c, "sizes", arguments{"query": query, "modelFiles": append([]ModelFile{}, files...)})
}

// WithPrices returns a Composer that lays these prices over the compiled-in ones, in sizes, summaries and plans. The
// file is CSV with the columns region, instanceType and usdPerHour. Both Composers share one runtime, so close only one.
func (c *Composer) WithPrices(ctx context.Context, prices File) (*Composer, error) {
	priced := *c
	priced.prices = &prices
	if _, err := priced.Sizes(ctx, SizeQuery{}); err != nil {
		return nil, err
	}
	return &priced, nil
}
