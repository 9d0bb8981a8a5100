package gpupool

import (
	"encoding/json"
	"testing"
)

func FuzzAnObjectReadsAsEncodingJSONReadsIt(f *testing.F) {
	seeds := []string{`{}`, `null`, `[]`, `{"a`, `{"a":`, `{"a":[`, `{]`, ` { "a" : [ 1 , -2.5e3 , true , null , [] , {} ] , "\"\\\u00e9" : "\ud83e\uddea,:" } `}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var ours Object
		var theirs, again map[string]any
		err := ours.UnmarshalJSON([]byte(text))
		if json.Unmarshal([]byte(text), &theirs) != nil || string([]rune(text)) != text {
			return
		}
		equal(t, err, nil)
		equal(t, json.Unmarshal(must(json.Marshal(ours)), &again), nil)
		equal(t, again, theirs)
	})
}
