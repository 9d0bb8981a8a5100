// Command function-gpu-pool is a Crossplane composition function. It turns a GPUCluster into the Flux objects of its GPU
// pools. Every rule is the library's; docs/crossplane.md is the manual.
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"time"

	sdk "github.com/crossplane/function-sdk-go"

	gpupool "gpu-pool-composer/bindings/go"
)

//go:generate go run ./internal/generate ../../schemas install/definition.yaml

// Crossplane sends every release of the cluster, with its status. This is the most that the library takes in one call.
const mostRequestBytes = 64 << 20

func main() {
	if err := serve(os.Args[1:]); err != nil {
		slog.Error("the function has stopped", "cause", err)
		os.Exit(1)
	}
}

func serve(arguments []string) error {
	flags := flag.NewFlagSet("function-gpu-pool", flag.ExitOnError)
	network := flags.String("network", sdk.DefaultNetwork, "the network to listen on")
	address := flags.String("address", sdk.DefaultAddress, "the address to listen on for gRPC")
	metrics := flags.String("metrics-address", "", "the address to serve Prometheus metrics on, if any")
	certificates := flags.String("tls-certs-dir", os.Getenv("TLS_SERVER_CERTS_DIR"), "the folder with tls.crt, tls.key and ca.crt")
	insecure := flags.Bool("insecure", false, "serve without TLS, as `crossplane render` needs it")
	timeout := flags.Duration("timeout", 30*time.Second, "how long one call may take")
	debug := flags.Bool("debug", false, "log each call, without its content")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if *debug {
		slog.SetLogLoggerLevel(slog.LevelDebug)
	}
	composer, err := gpupool.New(context.Background())
	if err != nil {
		return err
	}
	return sdk.Serve(&function{composer: composer, timeout: *timeout},
		sdk.Listen(*network, *address),
		sdk.WithMetricsServer(*metrics),
		sdk.MTLSCertificates(*certificates),
		sdk.Insecure(*insecure),
		sdk.MaxRecvMessageSize(mostRequestBytes))
}
