// Command createnodepool is cluster-manager's two node pool tools: arguments in, the whole result or every fault out.
//
//	go run . [-deadline 30s] KUBECONFIG create_node_pool '{"cluster": "wc1", "name": "gpu-l4", "dryRun": true}' [CONTEXT]
//
// CONTEXT is that of the workload cluster.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	gpupool "gpu-pool-composer/bindings/go"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	deadline := flag.Duration("deadline", time.Minute, "how long the call may take")
	flag.Parse()
	if flag.NArg() < 3 {
		log.Fatal("usage: createnodepool [-deadline DURATION] KUBECONFIG TOOL ARGUMENTS [CONTEXT]")
	}
	kubeconfig, tool, call := flag.Arg(0), flag.Arg(1), flag.Arg(2)
	on := gpupool.Installation{Management: connect(kubeconfig, ""), Patience: 5 * time.Second}
	if flag.NArg() > 3 {
		on.Workload = connect(kubeconfig, flag.Arg(3))
	}
	composer, err := gpupool.New(context.Background())
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), *deadline)
	defer cancel()

	answer, isRefused, err := callTool(ctx, composer, on, tool, json.RawMessage(call))
	check(err)
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	check(encoder.Encode(answer))
	if isRefused {
		os.Exit(1)
	}
}

func connect(kubeconfig, context string) gpupool.Client {
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		&clientcmd.ClientConfigLoadingRules{ExplicitPath: kubeconfig},
		&clientcmd.ConfigOverrides{CurrentContext: context},
	).ClientConfig()
	check(err)
	// One call makes dozens of requests, and client-go's default allows five a second.
	config.QPS, config.Burst = 100, 100
	connection, err := dynamic.NewForConfig(config)
	check(err)
	return client{connection}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
