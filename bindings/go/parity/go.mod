// Tests and benchmarks that need more than the package itself does. It uses the package as any other module would.
module parity

go 1.25.0

require (
	github.com/Masterminds/semver/v3 v3.5.0
	gpu-pool-composer/bindings/go v0.0.0
	sigs.k8s.io/yaml v1.6.0
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	go.yaml.in/yaml/v2 v2.4.2 // indirect
	golang.org/x/sys v0.44.0 // indirect
)

replace gpu-pool-composer/bindings/go => ../
