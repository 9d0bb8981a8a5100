package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func committedDefinitions(t *testing.T) definitions {
	d, err := readDefinitions("../../../../schemas/api.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestTheCommittedTypesAreCurrent(t *testing.T) {
	want, err := committedDefinitions(t).goSource()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../types.go"); err != nil || !bytes.Equal(got, want) {
		t.Errorf(`types.go is stale: run "go generate" in bindings/go (%v)`, err)
	}
}

func TestEveryOverrideNamesAKeyOfTheSchema(t *testing.T) {
	d := committedDefinitions(t)
	require := func(name, key string) {
		if _, ok := d[name].Properties[key]; !ok {
			t.Errorf("the schema has no %s.%s", name, key)
		}
	}
	for field := range fieldForms {
		name, key, _ := strings.Cut(field, ".")
		require(name, key)
	}
}
