package parity

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	gpupool "gpu-pool-composer/bindings/go"
)

// A typed request has no file to name in a message.
var place = regexp.MustCompile(`, at <stdin>:\d+$`)

// native runs the gpu-pool command, which is the same library built for this machine.
func native(t *testing.T, command string, input []byte, result any) {
	binary := os.Getenv("GPU_POOL")
	if binary == "" {
		t.Fatal("set GPU_POOL to the path of the gpu-pool binary")
	}
	run := exec.Command(binary, command, "-", "--output", "json")
	run.Stdin = bytes.NewReader(input)
	output, err := run.Output()
	if run.ProcessState.ExitCode() != 0 && run.ProcessState.ExitCode() != 1 {
		t.Fatal(err)
	}
	if len(output) > 0 {
		if err := json.Unmarshal(output, result); err != nil {
			t.Fatal(err)
		}
	}
}

// agree compares a result with the command's for the same input, and says whether that was accepted.
func agree(t *testing.T, input []byte, hasPositions bool, composition *gpupool.Composition, err error) bool {
	var want struct {
		Items    []gpupool.Object
		Findings []gpupool.Finding
	}
	native(t, "compose", input, &want)
	native(t, "check", input, &want)
	for i := 0; i < len(want.Findings) && !hasPositions; i++ {
		want.Findings[i].File, want.Findings[i].Line, want.Findings[i].Column = "", 0, 0
		want.Findings[i].Message = place.ReplaceAllString(want.Findings[i].Message, "")
	}
	var refused *gpupool.RefusedError
	if errors.As(err, &refused) {
		composition = &gpupool.Composition{Warnings: refused.Findings}
	} else if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(composition.Objects, want.Items) || !reflect.DeepEqual(composition.Warnings, want.Findings) {
		t.Errorf("%s\nGo:   %v\nRust: %v", input, composition, want)
	}
	return refused == nil
}

func TestGoAndRustAgreeOnEveryFixture(t *testing.T) {
	paths, _ := filepath.Glob("../../../fixtures/requests/*")
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		composition, err := shared(t).ComposeFiles(t.Context(), gpupool.File{Name: "<stdin>", Content: content})
		if !agree(t, content, true, composition, err) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func generate(random *rand.Rand) gpupool.Request {
	// One choice in sixteen is the first, which is wrong.
	pick := func(wrong string, right ...string) string {
		if random.IntN(16) == 0 {
			return wrong
		}
		return right[random.IntN(len(right))]
	}
	text := func() string {
		return pick("\u0085", "on", "1.30", "a$$b", "${A}", "<&>", "a\nb\n", "\u2028é🧪", `"\`)
	}
	r := benchmarkRequest()
	r.Cluster.Name, r.Cluster.ControlPlaneVersion = pick("007", "wc1", "gazelle"), pick("1.34.9", "1.34.10", "v1.36.0")
	r.Cluster.RegistryCredentials = map[string]gpupool.RegistryCredential{"a.io": {Password: gpupool.Credential(text())}}
	r.Cluster.Proxy = &gpupool.Proxy{Enabled: gpupool.Ptr(random.IntN(2) == 0), HTTPProxy: gpupool.Credential(pick("http://p;x", "http://p", "http://u:p@p"))}
	r.Release = &gpupool.Release{FluxVersion: pick("2.5", "", "2.10"), Annotations: map[string]string{"note": text()}}
	r.Operator = &gpupool.Operator{Chart: gpupool.Chart{Version: "1.3.0"}, MPS: &gpupool.Sharing{Replicas: 2 + random.IntN(50)}}
	r.Pools = nil
	for n := range 1 + random.IntN(2) {
		r.Pools = append(r.Pools, gpupool.Pool{
			Name: pick("gpu-00", fmt.Sprintf("gpu-0%d", n)), MachineImage: image,
			Chart:       gpupool.Chart{Version: pick("0.x", "0.3.0", "0.7.7", "0.8.0+b", "0.9.0")},
			Accelerator: pick("nvidia-l5", "", "nvidia-t4", "nvidia-l40s"), MaxGPUs: gpupool.Ptr(random.IntN(30)),
			Sizes: []string{pick("metal", "xlarge", "2xlarge"), "12xlarge"}, Limits: map[string]string{"cpu": pick("1", "50", "1e3")},
			ExtraValues: gpupool.Object{"global": map[string]any{text(): []any{text(), random.IntN(2_000_000), random.Float64()}}},
		})
	}
	return r
}

func TestGoAndRustAgreeOnGeneratedRequests(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	const count = 300
	for range count {
		request := generate(random)
		file, _ := request.File()
		if composition, err := shared(t).Compose(t.Context(), request); agree(t, file.Content, false, composition, err) {
			accepted++
		}
	}
	if accepted < count/5 || accepted > count*4/5 {
		t.Errorf("%d of %d are accepted, so one kind is hardly compared", accepted, count)
	}
}
