package gpupool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var start = sync.OnceValues(func() (*Composer, error) { return New(context.Background()) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shared() *Composer { return must(start()) }

func fixture(path string) File {
	return File{Name: path, Content: must(os.ReadFile("../../fixtures/" + path))}
}

func request(pool string) Request {
	return Request{
		Cluster: Cluster{Name: "wc1", Organization: "acme", BaseDomain: "acme.example.io", ManagementCluster: "gazelle", ControlPlaneVersion: "1.34.10"},
		Pools:   []Pool{{Name: pool, MachineImage: "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs", Chart: Chart{Version: "0.8.0"}}},
	}
}

func at(value any, keys ...string) any {
	if object, ok := value.(Object); ok {
		value = map[string]any(object)
	}
	for _, key := range keys {
		value = value.(map[string]any)[key]
	}
	return value
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func brief(findings []Finding) (lines []string) {
	for _, finding := range findings {
		lines = append(lines, fmt.Sprint(finding.Severity, " ", finding.Code, " ", finding.Path))
	}
	return lines
}

func refusal(t *testing.T, err error) []string {
	t.Helper()
	var refused *RefusedError
	if !errors.As(fmt.Errorf("wrapped: %w", err), &refused) {
		t.Fatalf("got %v, want a refusal", err)
	}
	return brief(refused.Findings)
}

func TestWholeNumbersAreInt64AndWarningsComeBesideTheResult(t *testing.T) {
	r := request("gpu-l4")
	r.Pools[0].ExtraValues = Object{"global": Object{"ratio": 0.5, "id": int64(9007199254740993)}}
	composition := must(shared().Compose(t.Context(), r))
	equal(t, at(composition.Objects[1], "spec", "install", "remediation", "retries"), int64(3))
	equal(t, at(composition.Objects[1], "spec", "values", "global"), map[string]any{"ratio": 0.5, "id": int64(9007199254740993)})
	equal(t, len(composition.Warnings), 2)
	equal(t, composition.Pools[0].MaxNodes, 4)
}

func TestARefusalHasEveryFinding(t *testing.T) {
	r := request("gpu")
	r.Pools[0].MaxGPUs = Ptr(0)
	want := []string{"error invalid-value pools[0].name", "error out-of-range pools[0].maxGpus"}
	_, err := shared().Compose(t.Context(), r)
	equal(t, refusal(t, err), want)
	_, err = shared().Check(t.Context(), r)
	equal(t, refusal(t, err), want)
}

func TestNilPoolsAreAnEmptyList(t *testing.T) {
	r, want := request("gpu-l4"), []string{"warning empty-input pools"}
	r.Pools = nil
	equal(t, brief(must(shared().Check(t.Context(), r))), want)
	equal(t, brief(must(shared().CheckFiles(t.Context(), must(r.File())))), want)
}

func TestNoFilesIsNoSuccess(t *testing.T) {
	_, composing := shared().ComposeFiles(t.Context())
	_, checking := shared().CheckFiles(t.Context())
	_, rendering := shared().Render(t.Context(), FormatYAML)
	_, updating := shared().UpdateFolder(t.Context(), nil, true)
	for _, err := range []error{composing, checking, rendering, updating} {
		equal(t, refusal(t, err), []string{"error empty-input "})
	}
}

func TestACredentialIsNeitherPrintedNorChanged(t *testing.T) {
	r := request("gpu-l4")
	r.Cluster.RegistryCredentials = map[string]RegistryCredential{"a.io": {Password: `hunter2\ufffd`}}
	if shown := fmt.Sprintf("%v %+v %#v %v", r, r, r, must(shared().Check(t.Context(), r))); strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
	r.Cluster.RegistryCredentials["a.io"] = RegistryCredential{Password: "broken \xff"}
	_, err := shared().Compose(t.Context(), r)
	equal(t, errors.Is(err, ErrInvalidArgument), true)
	_, err = r.File()
	equal(t, errors.Is(err, ErrInvalidArgument), true)
}

func TestAFailedCallFailsAlone(t *testing.T) {
	c := must(New(t.Context(), WithMemoryLimit(8<<20), WithConcurrency(1)))
	stillWorks := func() { equal(t, len(must(c.Compose(t.Context(), request("gpu-l4"))).Objects), 2) }

	_, err := c.CheckFiles(t.Context(), File{Content: []byte("[" + strings.Repeat("0,", 500_000) + "0]")})
	if err == nil || !strings.Contains(err.Error(), "aborted") {
		t.Errorf("got %v, want a trap", err)
	}
	stillWorks()

	_, err = c.CheckFiles(t.Context(), File{Content: make([]byte, mostCallBytes)})
	equal(t, err, ErrTooLarge)
	stillWorks()

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = c.Compose(cancelled, request("gpu-l4"))
	equal(t, err, context.Canceled)
	stillWorks()

	// Cancelled once the call has taken the only slot.
	running, cancel := context.WithCancel(t.Context())
	go func() {
		for len(c.slots) > 0 && running.Err() == nil {
			time.Sleep(100 * time.Microsecond)
		}
		cancel()
	}()
	long := File{Content: []byte(strings.Repeat("---\nkind: Other\n", 5_000))}
	for err = nil; err == nil; {
		_, err = c.CheckFiles(running, long)
	}
	equal(t, err, context.Canceled)
	stillWorks()

	equal(t, c.Close(t.Context()), nil)
	_, err = c.Compose(t.Context(), request("gpu-l4"))
	equal(t, err, ErrClosed)
}

func TestAnOversizedFileIsRefused(t *testing.T) {
	_, err := shared().ComposeFiles(t.Context(), File{Content: make([]byte, 16<<20+1)})
	equal(t, refusal(t, err), []string{"error input-limit "})
}

func TestSixtyFourGoroutinesKeepMemoryFlat(t *testing.T) {
	calls := 100_000
	if testing.Short() {
		calls = 5_000
	}
	c := shared()
	heapAfter := func(calls int) uint64 {
		var group sync.WaitGroup
		for worker := range 64 {
			group.Go(func() {
				for n := worker; n < calls; n += 64 {
					name := fmt.Sprintf("gpu-%d", n)
					equal(t, at(must(c.Compose(t.Context(), request(name))).Objects[1], "metadata", "name"), "wc1-"+name)
				}
			})
		}
		group.Wait()
		// Each instance's memory is on the Go heap too.
		var stats runtime.MemStats
		// The second collection empties the pools that the first one aged.
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	warm, end := heapAfter(2_000), heapAfter(calls)
	t.Logf("live heap: %d KiB warm, %d KiB after %d calls", warm>>10, end>>10, calls)
	if end > warm+1<<20 {
		t.Error("the heap grew by over 1 MiB")
	}
}

func TestTheModuleIsSmallAndNamesNoMachine(t *testing.T) {
	if len(module) >= 3_000_000 {
		t.Errorf("the module has %d bytes", len(module))
	}
	if path := regexp.MustCompile(`/(root|home|Users|work|tmp)/[\w./-]+|\.cargo/`).Find(module); path != nil {
		t.Errorf("the module holds the path %s", path)
	}
}
