package main

import (
	"encoding/json"
	"path"
)

// The keywords that JSON Schema and Kubernetes share. A default is not among them: the API server would write it into
// the composite, and the chart's own would no longer apply.
type keywords struct {
	Description string   `json:"description,omitempty"`
	Required    []string `json:"required,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	MaxLength   *int     `json:"maxLength,omitempty"`
	Minimum     *float64 `json:"minimum,omitempty"`
	Maximum     *float64 `json:"maximum,omitempty"`
}

// A schema is one of the library's JSON Schemas.
type schema struct {
	keywords
	Type       any                `json:"type"`
	Reference  string             `json:"$ref"`
	AnyOf      []*schema          `json:"anyOf"`
	Properties map[string]*schema `json:"properties"`
	Items      *schema            `json:"items"`
	Values     *schema            `json:"additionalProperties"`
}

// UnmarshalJSON takes the schemas true and false for an empty one.
func (s *schema) UnmarshalJSON(text []byte) error {
	if string(text) == "true" || string(text) == "false" {
		return nil
	}
	type plain schema
	return json.Unmarshal(text, (*plain)(s))
}

// A structuralSchema is what Kubernetes takes in a CRD.
type structuralSchema struct {
	keywords
	Type          string                       `json:"type,omitempty"`
	Properties    map[string]*structuralSchema `json:"properties,omitempty"`
	Items         *structuralSchema            `json:"items,omitempty"`
	Values        *structuralSchema            `json:"additionalProperties,omitempty"`
	KeepsUnknown  bool                         `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	IsIntOrString bool                         `json:"x-kubernetes-int-or-string,omitempty"`
}

func (s *schema) structural(definitions map[string]*schema) *structuralSchema {
	// An optional value is written as its own schema or null, in that order.
	if len(s.AnyOf) > 0 {
		return s.AnyOf[0].structural(definitions)
	}
	if s.Reference != "" {
		return definitions[path.Base(s.Reference)].structural(definitions)
	}
	result := &structuralSchema{keywords: s.keywords, Properties: map[string]*structuralSchema{}}
	switch named := s.Type.(type) {
	case string:
		result.Type = named
	case []any:
		result.Type, _ = named[0].(string)
	}
	for key, property := range s.Properties {
		result.Properties[key] = property.structural(definitions)
	}
	switch {
	case s.Items != nil:
		result.Items = s.Items.structural(definitions)
	case s.Values != nil && s.Values.Type != nil:
		result.Values = s.Values.structural(definitions)
	case result.Type == "object" && len(s.Properties) == 0:
		result.KeepsUnknown = true
	}
	return result
}

// alsoTakeWholeNumbers is for text that people write without quotes, and that loses nothing by it.
func (s *structuralSchema) alsoTakeWholeNumbers() {
	s.Type, s.IsIntOrString = "", true
}
