package gpupool

import (
	"encoding/json"
	"testing"
)

func TestAnObjectsWholeNumbersAreInt64AtAnyDepth(t *testing.T) {
	var object Object
	equal(t, json.Unmarshal([]byte(`{"a": [9007199254740993, -2.5e3, {"b": 1}, "1", null]}`), &object), nil)
	equal(t, object, Object{"a": []any{int64(9007199254740993), -2500.0, map[string]any{"b": int64(1)}, "1", nil}})
	equal(t, json.Unmarshal([]byte(`[]`), &object) != nil, true)
}
