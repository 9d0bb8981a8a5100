package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A schema is the part of JSON Schema that the library's own uses.
type schema struct {
	Ref                  string `json:"$ref"`
	Type                 typeNames
	Description          string
	Default              any
	ReadOnly             bool
	Required             []string
	Properties           map[string]schema
	AdditionalProperties *schema
	Items                *schema
	AnyOf, OneOf         []schema
	Enum, Examples       []string
	Const                string
	ContentEncoding      string
}

// UnmarshalJSON also reads the schemas true and false, which say nothing about a type.
func (s *schema) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		return nil
	}
	type fields schema
	return json.Unmarshal(data, (*fields)(s))
}

// typeNames is the value of "type": one name, or a list.
type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// withoutNull returns what a value is when it is not null, and whether it may be null.
func (s schema) withoutNull() (schema, bool) {
	if len(s.AnyOf) == 2 && s.AnyOf[1].is("null") {
		return s.AnyOf[0], true
	}
	return s, s.is("null")
}

func (s schema) is(typeName string) bool { return slices.Contains(s.Type, typeName) }

// choices lists the strings that it allows, if it allows only some.
func (s schema) choices() []string {
	choices := slices.Clone(s.Enum)
	for _, option := range s.OneOf {
		choices = append(choices, option.Const)
	}
	return choices
}

// referenced names the definition that it refers to, or is "".
func (s schema) referenced() string { return strings.TrimPrefix(s.Ref, "#/$defs/") }

// definitions are the schema's types, by name.
type definitions map[string]schema

func readDefinitions(path string) (definitions, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document struct {
		Definitions definitions `json:"$defs"`
	}
	if err := json.Unmarshal(content, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return document.Definitions, nil
}
