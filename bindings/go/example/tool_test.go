package main

import (
	"errors"
	"testing"

	gpupool "gpu-pool-composer/bindings/go"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestTheObjectsSuitApimachineryAndARefusalIsStructured(t *testing.T) {
	composer, err := gpupool.New(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	objects, _, err := createNodePool(t.Context(), composer, facts, Arguments{Name: "gpu-l4"})
	if err != nil {
		t.Fatal(err)
	}
	release := objects[1].DeepCopy()
	retries, _, err := unstructured.NestedInt64(release.Object, "spec", "install", "remediation", "retries")
	if err != nil || retries != 3 || release.GetOwnerReferences()[0].Name != "wc1" {
		t.Errorf("got %v, %v", release, err)
	}

	_, _, err = createNodePool(t.Context(), composer, facts, Arguments{Name: "gpu-l4", Sizes: []string{"metal"}})
	var refused *gpupool.RefusedError
	if !errors.As(err, &refused) || refused.Findings[0].Code != "size-not-in-family" {
		t.Errorf("got %v", err)
	}
}
