package main

import (
	"regexp"
	"strings"
)

var wordPattern = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z]`)

// exported spells a key such as "maxGpus", or a choice such as "in-place", as Go does.
func exported(name string) string {
	var spelt strings.Builder
	for _, word := range wordPattern.FindAllString(name, -1) {
		if special, ok := spellings[strings.ToLower(word)]; ok {
			spelt.WriteString(special)
		} else {
			spelt.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return spelt.String()
}

func typeName(definition string) string {
	if name, ok := typeNamesInGo[definition]; ok {
		return name
	}
	return exported(definition)
}
