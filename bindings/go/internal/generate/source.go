package main

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const header = `// Code generated from schemas/api.schema.json by "go generate". DO NOT EDIT.

package gpupool

import "encoding/json"
`

const commentWidth = 110

// rustMarkup matches a Rust doc link's brackets, and backticks.
var rustMarkup = regexp.MustCompile("\\[`|`\\](\\([^)]*\\))?|`")

func (d definitions) goSource() ([]byte, error) {
	out := bytes.NewBufferString(header)
	for _, name := range slices.Sorted(maps.Keys(d)) {
		switch {
		case slices.Contains(namedChoices, name):
			writeChoice(out, name, d[name])
		case slices.Contains(plainChoices, name):
			writeConstants(out, name, "", slices.Concat(d[name].choices(), d[name].Examples))
		case d[name].Properties != nil && !slices.Contains(notInGo, name):
			d.writeStruct(out, name)
		}
	}
	return format.Source(out.Bytes())
}

func writeChoice(out *bytes.Buffer, name string, choice schema) {
	out.WriteString("\n")
	writeComment(out, name+": "+choice.Description)
	fmt.Fprintf(out, "type %s string\n", name)
	writeConstants(out, name, name, choice.choices())
}

func writeConstants(out *bytes.Buffer, name, goType string, values []string) {
	fmt.Fprintf(out, "\n// The values of %s.\nconst (\n", name)
	for _, value := range values {
		fmt.Fprintf(out, "%s%s %s = %q\n", name, exported(value), goType, value)
	}
	out.WriteString(")\n")
}

func (d definitions) writeStruct(out *bytes.Buffer, name string) {
	object := d[name]
	out.WriteString("\n")
	writeComment(out, typeName(name)+": "+object.Description)
	fmt.Fprintf(out, "type %s struct {\n", typeName(name))
	for _, key := range orderedKeys(object) {
		field := d.formOf(name, key)
		tag := strings.TrimSuffix(key+","+field.tagOption, ",")
		writeComment(out, d.describe(object.Properties[key]))
		fmt.Fprintf(out, "%s %s `json:%q`\n", cmp.Or(fieldNamesInGo[name+"."+key], exported(key)), field.goType, tag)
	}
	out.WriteString("}\n")
}

// writeComment breaks lines between words only.
func writeComment(out *bytes.Buffer, text string) {
	line := ""
	for _, word := range strings.Fields(rustMarkup.ReplaceAllString(text, "")) {
		if line != "" && len(line)+len(word) >= commentWidth {
			fmt.Fprintf(out, "//%s\n", line)
			line = ""
		}
		line += " " + word
	}
	if line != "" {
		fmt.Fprintf(out, "//%s\n", line)
	}
}
