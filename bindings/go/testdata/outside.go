// Composes the request file that its argument names. .ci/outside runs it in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	gpupool "gpu-pool-composer/bindings/go"
)

func main() {
	content, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	composer, err := gpupool.New(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	rendered, err := composer.Render(context.Background(), gpupool.FormatYAML, gpupool.File{Name: os.Args[1], Content: content})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(rendered.Text)
}
