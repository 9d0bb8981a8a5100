// Command generate writes the Go types of the package gpupool from the library's API schema.
//
// Run it with "go generate" in bindings/go.
package main

import (
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: generate SCHEMA OUTPUT")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(schemaPath, outputPath string) error {
	definitions, err := readDefinitions(schemaPath)
	if err != nil {
		return err
	}
	source, err := definitions.goSource()
	if err != nil {
		return err
	}
	return os.WriteFile(outputPath, source, 0o644)
}
