// Command mcpserver is an MCP server with cluster-manager's five tools, on standard input and output.
//
//	go run . -kubeconfig FILE [-workload-context 'gs-{cluster}'] [-chart-registry oci://HOST/PATH]
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"
	gpupool "gpu-pool-composer/bindings/go"
)

// Without a limit, Go lets the heap double between two collections.
const softMemoryLimit = 64 << 20

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	on := gpupool.Installation{Patience: 5 * time.Second}
	kubeconfig := flag.String("kubeconfig", "", "the `file` whose current context is the management cluster")
	workloadContext := flag.String("workload-context", "", "a workload cluster's `context` in that file; {cluster} stands for its name")
	deadline := flag.Duration("deadline", time.Minute, "how long a call may take")
	defineSettings(&on.Options)
	flag.Parse()
	if *kubeconfig == "" || flag.NArg() > 0 {
		return errors.New("name a -kubeconfig, and nothing but flags; -help lists them")
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}

	composer, err := gpupool.New(ctx)
	if err != nil {
		return err
	}
	if on.Management, err = connect(*kubeconfig, ""); err != nil {
		return err
	}
	if *workloadContext != "" {
		// A server with many users would connect to cluster.APIServer instead, with the token of the call's user.
		on.ConnectWorkload = func(_ context.Context, cluster gpupool.FoundCluster) (gpupool.Client, error) {
			return connect(*kubeconfig, strings.ReplaceAll(*workloadContext, "{cluster}", cluster.Name))
		}
	}
	if on.Options.ChartRegistry != "" {
		on.Charts = puller{composer, on.Options.ChartRegistry}.pull
	}
	tools, err := newServer(handler{composer, on, *deadline})
	if err != nil {
		return err
	}
	return server.ServeStdio(tools)
}

// defineSettings gives the server's settings the flags that cluster-manager has for them.
func defineSettings(options *gpupool.LiveOptions) {
	flag.Func("tenant-service-account", "the `account` that Flux installs as; empty for none", func(name string) error {
		options.TenantServiceAccount = &name
		return nil
	})
	flag.BoolFunc("gpu-operator-dcgm-exporter", "have the GPU operator export metrics", func(value string) error {
		isOn, err := strconv.ParseBool(value)
		options.GPUOperatorDCGMExporter = &isOn
		return err
	})
	flag.StringVar(&options.ModelsCertificateIssuer, "models-certificate-issuer", "", "the ClusterIssuer of the models' certificate")
	flag.StringVar(&options.ServingCacheClaim, "serving-cache-claim", "", "how the names of the model cache's claims start")
	flag.StringVar(&options.ClusterOIDCClientID, "cluster-oidc-client-id", "", "the audience of users' tokens")
	flag.StringVar(&options.ModelManagerNamespace, "model-manager-namespace", "", "where the backend document goes")
	flag.StringVar(&options.ServingNamespace, "serving-namespace", "", "where models run")
	flag.StringVar(&options.ChartRegistry, "chart-registry", "", "the `address` below which the charts lie; without one, none is pulled")
	flag.BoolVar(&options.PlainHTTP, "plain-http", false, "that registry speaks plain HTTP")
}
