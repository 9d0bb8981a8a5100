package parity

import (
	"context"
	"sync"
	"testing"

	gpupool "gpu-pool-composer/bindings/go"
)

const image = "flatcar-stable-4593.2.4-kube-1.34.10-tooling-1.33.1-gs"

var start = sync.OnceValues(func() (*gpupool.Composer, error) { return gpupool.New(context.Background()) })

func shared(t testing.TB) *gpupool.Composer {
	composer, err := start()
	if err != nil {
		t.Fatal(err)
	}
	return composer
}
