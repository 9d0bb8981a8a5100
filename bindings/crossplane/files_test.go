package main

import (
	"testing"

	compositions "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	definitions "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	packages "github.com/crossplane/crossplane/apis/v2/pkg/meta/v1"
	"sigs.k8s.io/yaml"
)

func strictly[T any](t *testing.T, path string) (content T) {
	if err := yaml.UnmarshalStrict([]byte(read(path)), &content); err != nil {
		t.Fatal(path, err)
	}
	return content
}

func TestTheShippedFilesFitCrossplanesTypesAndNameEachOther(t *testing.T) {
	definition := strictly[definitions.CompositeResourceDefinition](t, "install/definition.yaml").Spec
	composition := strictly[compositions.Composition](t, "install/composition.yaml").Spec
	function := strictly[packages.Function](t, "package/crossplane.yaml")

	kind := object{"apiVersion": definition.Group + "/" + definition.Versions[0].Name, "kind": definition.Names.Kind}
	assertEqual(t, composition.CompositeTypeRef, kind)
	assertEqual(t, object{"apiVersion": example(nil)["apiVersion"], "kind": example(nil)["kind"]}, kind)
	assertEqual(t, composition.Pipeline[0].FunctionRef.Name, function.Name)
}
