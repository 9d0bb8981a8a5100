package main

import (
	"bytes"
	"os"
	"testing"
)

func generated(t *testing.T) []byte {
	text, err := definition("../../../../schemas")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheCommittedDefinitionIsCurrent(t *testing.T) {
	if committed, err := os.ReadFile("../../install/definition.yaml"); err != nil || !bytes.Equal(committed, generated(t)) {
		t.Errorf(`install/definition.yaml is stale: run "go generate" in bindings/crossplane (%v)`, err)
	}
}

func TestTheDefinitionHasNoLoginNoUidAndNoDefault(t *testing.T) {
	text := generated(t)
	for _, key := range []string{"registryCredentials", "password", "uid", "default"} {
		if bytes.Contains(text, []byte("  "+key+":")) {
			t.Errorf("it has the key %s", key)
		}
	}
}
