package gpupool

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Every answer in every test is read strictly, so a result's key that the types lack is a failure.
func init() {
	unmarshal = func(data []byte, value any) error {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		return decoder.Decode(value)
	}
}

type schema struct {
	Type                 string
	Required             []string
	Properties           map[string]schema
	Items                *schema
	AdditionalProperties json.RawMessage
}

func compare(t *testing.T, path string, goType reflect.Type, want schema) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	types := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array",
		reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean",
	}
	if types[goType.Kind()] != want.Type || (goType.Kind() == reflect.Struct) != (want.Properties != nil) {
		t.Errorf("%s is %s in Go and %s in the schema", path, goType, want.Type)
		return
	}
	switch goType.Kind() {
	case reflect.Slice:
		compare(t, path+"[]", goType.Elem(), *want.Items)
	case reflect.Map:
		var values schema
		if json.Unmarshal(want.AdditionalProperties, &values) == nil {
			compare(t, path+".*", goType.Elem(), values)
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(goType) {
			key, isOptional := strings.CutSuffix(field.Tag.Get("json"), ",omitzero")
			if isOptional == slices.Contains(want.Required, key) {
				t.Errorf("%s.%s is optional in only one of Go and the schema", path, key)
			}
			compare(t, path+"."+key, field.Type, want.Properties[key])
			delete(want.Properties, key)
		}
		for key := range want.Properties {
			t.Errorf("%s.%s is missing in Go", path, key)
		}
	}
}

func TestTheTypesAgreeWithTheSchema(t *testing.T) {
	committed := must(os.ReadFile("../../schemas/request.schema.json"))
	var want schema
	equal(t, json.Unmarshal(committed, &want), nil)
	compare(t, "request", reflect.TypeFor[Request](), want)

	var onDisk, embedded Object
	equal(t, json.Unmarshal(committed, &onDisk), nil)
	equal(t, json.Unmarshal(must(shared().RequestSchema(t.Context(), "")), &embedded), nil)
	equal(t, embedded, onDisk)
}
