package gpupool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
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

func TestAModelsFolderGivesItsPool(t *testing.T) {
	query := SizeQuery{Region: "eu-central-1", Model: &ModelNeeds{Context: Ptr(8192)}}
	place := func(files ...ModelFile) Fit {
		return must(shared().SizesForModel(t.Context(), query, files...)).PresetFit.Presets[0]
	}
	indexed := place(must(ReadModel(os.DirFS("../../fixtures/models/chat-8b")))...)
	equal(t, *indexed.Pool, PoolArguments{Accelerator: "nvidia-l4", Sizes: []string{"xlarge"}, MaxGPUs: 1})
	equal(t, *indexed.LongestContext, 16448)

	header := fmt.Sprintf("%-2000s", `{"a": {"dtype": "BF16", "data_offsets": [0, 5000]}}`)
	shard := append(binary.LittleEndian.AppendUint64(nil, 2000), header...)
	config := fixture("models/chat-8b/config.json").Content
	files := must(ReadModel(fstest.MapFS{
		"config.json":       {Data: append([]byte(strings.Repeat(" ", 2000)), config...)},
		"model.safetensors": {Data: append(shard, make([]byte, 5000)...)},
		"onnx/model.onnx":   {},
	}))
	equal(t, []int{len(files), len(files[1].Content), place(files...).Estimate.WeightsBytes}, []int{2, 2008, 5000})

	_, err := shared().SizesForModel(t.Context(), SizeQuery{})
	equal(t, refusal(t, err), []string{"error missing-key model.weightsGiB"})
	query.Model.WeightsGiB = 20
	equal(t, place(ModelFile{Name: "config.json", Content: config}).InstanceType, "g6e.xlarge")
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
