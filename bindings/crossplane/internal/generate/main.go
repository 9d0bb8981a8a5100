// Command generate writes the GPUCluster's definition, its XRD, from the library's schemas.
//
// Run it with "go generate" in bindings/crossplane.
package main

import (
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: generate SCHEMAS OUTPUT")
		os.Exit(2)
	}
	text, err := definition(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], text, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}
