package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// orderedKeys has the required keys as they are declared, and then the optional ones by name.
func orderedKeys(object schema) []string {
	var keys []string
	for _, key := range slices.Concat(object.Required, slices.Sorted(maps.Keys(object.Properties))) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// formOf decides the form of one field. A field that may be unset is a pointer, unless its type has
// an empty value that can stand for that.
func (d definitions) formOf(name, key string) form {
	if override, ok := fieldForms[name+"."+key]; ok {
		return override
	}
	object := d[name]
	value, mayBeNull := object.Properties[key].withoutNull()
	field := form{goType: d.goType(value)}
	isOptional := !slices.Contains(object.Required, key)
	if (isOptional || mayBeNull) && d.needsPointer(value) {
		field.goType = "*" + field.goType
	}
	switch {
	case isOptional && object.ReadOnly:
		field.tagOption = "omitempty"
	case isOptional:
		// An empty list is sent, since it differs from none.
		field.tagOption = "omitzero"
	}
	return field
}

func (d definitions) needsPointer(value schema) bool {
	value = d.resolved(value)
	return value.Properties != nil || value.is("boolean") || value.is("integer") || value.is("number")
}

func (d definitions) resolved(value schema) schema {
	if name := value.referenced(); name != "" {
		return d[name]
	}
	return value
}

func (d definitions) goType(value schema) string {
	name := value.referenced()
	value = d.resolved(value)
	switch {
	case slices.Contains(secretTexts, name):
		return "Credential"
	case value.Properties != nil || slices.Contains(namedChoices, name):
		return typeName(name)
	case value.ContentEncoding == "base64":
		return "[]byte"
	case value.is("string") || len(value.choices()) > 0:
		return "string"
	case value.is("boolean"):
		return "bool"
	case value.is("integer"):
		return "int"
	case value.is("number"):
		return "float64"
	case value.is("array"):
		return "[]" + d.goType(*value.Items)
	case value.is("object"):
		return d.mapType(value.AdditionalProperties)
	default:
		return anyJSON
	}
}

const anyJSON = "json.RawMessage"

func (d definitions) mapType(values *schema) string {
	if values == nil || d.goType(*values) == anyJSON {
		return "Object"
	}
	return "map[string]" + d.goType(*values)
}

// describe returns a field's description, with its choices and its default.
func (d definitions) describe(property schema) string {
	text := property.Description
	value, _ := property.withoutNull()
	if choices := d.resolved(value).choices(); len(choices) > 0 && d.goType(value) == "string" {
		text += fmt.Sprintf(` One of "%s".`, strings.Join(choices, `", "`))
	}
	switch fallback := property.Default.(type) {
	case string:
		text += fmt.Sprintf(" The default is %q.", fallback)
	case float64:
		text += fmt.Sprintf(" The default is %v.", fallback)
	case []any:
		if len(fallback) > 0 {
			text += fmt.Sprintf(" The default is %q.", fallback)
		}
	}
	return text
}
