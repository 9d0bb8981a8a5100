package gpupool

import (
	"errors"
	"strings"
	"testing"
)

const rates = "region,instanceType,usdPerHour\neu-central-1,g6.4xlarge,2\n"

func TestAModelAndAPresetArePlaced(t *testing.T) {
	preset := File{Name: "small.yaml", Content: []byte("kind: ServingPreset\nspec: {requirements: {weightsGiB: 9, overheadGiB: 6}}")}
	query := SizeQuery{Region: "eu-central-1", Model: &ModelNeeds{WeightsGiB: 31, OverheadGiB: Ptr(13.0), Memory: "32Gi"}}
	found := must(shared().Sizes(t.Context(), query, preset))
	equal(t, len(found.Sizes), 31)
	equal(t, []string{found.PresetFit.Presets[0].Cheapest, found.PresetFit.Presets[1].Cheapest}, []string{"g6e.2xlarge", "g4dn.xlarge"})

	var refused *RefusedError
	_, err := shared().Sizes(t.Context(), SizeQuery{MaxPricePerHourUSD: Ptr(2.0)})
	equal(t, errors.As(err, &refused), true)
	equal(t, brief(refused.Findings), []string{"error no-price maxPricePerHourUSD"})
}

func TestOwnPricesReachSummariesAndPlansOfThatComposerOnly(t *testing.T) {
	ctx, file := t.Context(), fixture("requests/minimal.yaml")
	priced := must(shared().WithPrices(ctx, File{Name: "rates.csv", Content: []byte(rates)}))
	equal(t, *must(priced.ComposeFiles(ctx, file)).Pools[0].Cost.CeilingPerMonthUSD, 5840.0)
	equal(t, strings.Contains(must(priced.Plan(ctx, nil, []File{file})).Text, "at most $5,840 a month"), true)
	equal(t, strings.Contains(must(shared().ComposeFiles(ctx, file)).Pools[0].Cost.Sources[0], "list price"), true)
	equal(t, len(must(shared().ComposeFiles(ctx, file)).Pools[0].Cost.Sources), 1)

	var folder []File
	for name, text := range must(priced.UpdateFolder(ctx, nil, false, file)).Write {
		folder = append(folder, File{Name: name, Content: []byte(text)})
	}
	file.Content = append(file.Content, "    maxGpus: 8\n"...)
	equal(t, *must(priced.UpdateFolder(ctx, folder, false, file)).Plan.Pools[0].Cost.CeilingPerMonthUSD, 11680.0)

	var refused *RefusedError
	_, err := shared().WithPrices(ctx, File{Name: "rates.csv", Content: []byte(rates + "Frankfurt,g6.xlarge,1\n")})
	equal(t, errors.As(err, &refused), true)
	equal(t, refused.Findings[0].Line, 3)
}
