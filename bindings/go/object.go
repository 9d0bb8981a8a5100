package gpupool

import (
	"bytes"
	"encoding/json"
)

// An Object is a JSON object whose whole numbers are int64, as unstructured.Unstructured requires.
type Object map[string]any

// UnmarshalJSON reads an object.
func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return err
	}
	withNumbers(object)
	*o = object
	return nil
}

// withNumbers turns each json.Number in a value into an int64, or else a float64.
func withNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = withNumbers(item)
		}
	case []any:
		for i, item := range value {
			value[i] = withNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		} else if fraction, err := value.Float64(); err == nil {
			return fraction
		}
	}
	return value
}
