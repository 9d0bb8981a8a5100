package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

const (
	group  = "gpu-pool-composer.fn.crossplane.io"
	header = "# Generated from the request's schema by \"go generate\" in bindings/crossplane. Do not edit it.\n"
)

// The keys of a request's cluster that a composite lacks: it holds no login, and it owns its objects itself.
var leftOut = []string{"registryCredentials", "uid", "ownerApiVersion"}

func definition(schemas string) ([]byte, error) {
	var request schema
	var api struct {
		Definitions map[string]*schema `json:"$defs"`
	}
	if err := errors.Join(read(schemas, "request.schema.json", &request), read(schemas, "api.schema.json", &api)); err != nil {
		return nil, err
	}
	for _, key := range leftOut {
		delete(request.Properties["cluster"].Properties, key)
	}
	spec, status := request.structural(nil), api.Definitions["CompositeStatus"].structural(api.Definitions)
	spec.Description = "One cluster's GPU pools, and their companions."
	// Crossplane writes its conditions before the function has run.
	status.Required = nil

	pool := spec.Properties["pools"].Items
	pool.Properties["limits"].Values.alsoTakeWholeNumbers()
	pool.Properties["nvidiaDriver"].Properties["branch"].alsoTakeWholeNumbers()

	type object = map[string]any
	text, err := yaml.Marshal(object{
		"apiVersion": "apiextensions.crossplane.io/v2",
		"kind":       "CompositeResourceDefinition",
		"metadata":   object{"name": "gpuclusters." + group},
		"spec": object{
			"group": group,
			"scope": "Namespaced",
			"names": object{"kind": "GPUCluster", "plural": "gpuclusters"},
			"versions": []object{{
				"name":          "v1alpha1",
				"served":        true,
				"referenceable": true,
				"additionalPrinterColumns": []object{
					{"name": "USD/MONTH", "type": "number", "jsonPath": ".status.ceilingPerMonthUSD"},
					{"name": "HELD-BACK", "type": "string", "jsonPath": ".status..heldBack.fingerprint"},
				},
				"schema": object{"openAPIV3Schema": &structuralSchema{
					Type:       "object",
					Properties: map[string]*structuralSchema{"spec": spec, "status": status},
				}},
			}},
		},
	})
	return append([]byte(header), text...), err
}

func read(folder, name string, into any) error {
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
