package gpupool

import (
	"context"
	"errors"
)

// FieldManager is the name under which to make a Write. By it, later calls tell their labels from those of others.
const FieldManager = "gpu-pool-composer"

// ErrForbidden is what a Reader returns, or wraps, when the account may not read something.
var ErrForbidden = errors.New("gpupool: forbidden")

// A Read is one GET on the management cluster.
type Read struct {
	APIVersion string `json:"apiVersion"`
	// The kind's plural.
	Resource string `json:"resource"`
	// Empty for a cluster-scoped kind, or a list across all namespaces.
	Namespace string `json:"namespace"`
	// Empty for a list.
	Name string `json:"name"`
}

// A Reader answers with the object or the list's items, and with none if the object or the kind does not exist.
type Reader func(context.Context, Read) ([]Object, error)

// A Target names a cluster.
type Target struct {
	Cluster string `json:"cluster"`
	// Without one, all namespaces are searched.
	Namespace string `json:"namespace,omitzero"`
}

// LiveOptions hold the installation's settings, and which guards to lift.
type LiveOptions struct {
	// The managed-by label of our own objects; "cluster-manager" by default.
	ManagedBy string `json:"managedBy,omitzero"`
	// For a cluster whose values lack it.
	ManagementCluster string `json:"managementCluster,omitzero"`
	// Where the backend goes; "agent-platform" by default.
	ModelManagerNamespace string `json:"modelManagerNamespace,omitzero"`
	// Where models run; "model-serving" by default.
	ServingNamespace     string `json:"servingNamespace,omitzero"`
	AllowNodeReplacement bool   `json:"allowNodeReplacement"`
	// Deletes a pool although it has nodes, or Flux would leave them behind.
	Force bool `json:"force"`
}

// A NewPool holds the arguments of create_node_pool. What is unset stays as it is, or takes its default in a new pool.
type NewPool struct {
	Name         string   `json:"name"`
	Accelerator  string   `json:"accelerator,omitzero"`
	Sizes        []string `json:"sizes,omitzero"`
	MaxGPUs      *int     `json:"maxGpus,omitzero"`
	Zones        []string `json:"zones,omitzero"`
	Prewarm      *bool    `json:"prewarm,omitzero"`
	ChartVersion string   `json:"chartVersion,omitzero"`
	FluxVersion  string   `json:"fluxVersion,omitzero"`
	// False adds none where there is none.
	Operator        *bool  `json:"operator,omitzero"`
	OperatorVersion string `json:"operatorVersion,omitzero"`
	OperatorShape   string `json:"operatorShape,omitzero"`
	// False adds none where there is none.
	Serving        *bool  `json:"serving,omitzero"`
	ServingVersion string `json:"servingVersion,omitzero"`
	Cache          *bool  `json:"cache,omitzero"`
	// By default the platform's.
	IssuerURL      string `json:"issuerUrl,omitzero"`
	ClientID       string `json:"clientId,omitzero"`
	IdentitySecret string `json:"identitySecret,omitzero"`
}

// Changes are a decision: the plan to show, and the writes to make.
type Changes struct {
	Plan Plan `json:"plan"`
	// In order. After a cut at any point, or a conflict, the same call gives the rest.
	Writes []Write `json:"writes"`
}

// A Write is one POST, PUT or DELETE. An object to update or delete carries the resourceVersion that was read.
type Write struct {
	Action Action `json:"action"`
	// The kind's plural.
	Resource string `json:"resource"`
	// A Secret's holds its credentials.
	Object Object `json:"object"`
}

// A PoolStatus is the state of one pool.
type PoolStatus struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// The chart's tag, or the range that it floats in.
	Version string `json:"version"`
	Digest  string `json:"digest,omitempty"`
	Ready   bool   `json:"ready"`
	// Flux has given up until something changes.
	Stalled  bool   `json:"stalled"`
	Replicas *int   `json:"replicas,omitempty"`
	Message  string `json:"message"`
}

// Snapshot derives the request for a live cluster and its pools. It holds no credential.
func (c *Composer) Snapshot(ctx context.Context, read Reader, target Target, options LiveOptions) (*Requests, error) {
	return decide[*Requests](ctx, c, read, "snapshot", arguments{"target": target, "options": options})
}

// Status returns the state of a cluster's pools.
func (c *Composer) Status(ctx context.Context, read Reader, target Target) ([]PoolStatus, error) {
	return decide[[]PoolStatus](ctx, c, read, "status", arguments{"target": target})
}

// PlanCreate decides the writes that add a pool, with whichever companions the cluster lacks.
func (c *Composer) PlanCreate(ctx context.Context, read Reader, target Target, pool NewPool, options LiveOptions) (*Changes, error) {
	return decide[*Changes](ctx, c, read, "create", arguments{"target": target, "pool": pool, "options": options})
}

// PlanApply decides the writes that bring a request onto the cluster.
func (c *Composer) PlanApply(ctx context.Context, read Reader, request Request, options LiveOptions) (*Changes, error) {
	return decide[*Changes](ctx, c, read, "apply", arguments{"request": request, "options": options})
}

// PlanDelete decides the writes that take a pool away. For a cluster that is gone, the pool may be "".
func (c *Composer) PlanDelete(ctx context.Context, read Reader, target Target, pool string, options LiveOptions) (*Changes, error) {
	return decide[*Changes](ctx, c, read, "delete", arguments{"target": target, "pool": orNull(pool), "options": options})
}

// decide repeats a call with one more answer, until it needs no more.
func decide[T any](ctx context.Context, c *Composer, read Reader, op string, args arguments) (T, error) {
	type observation struct {
		Read Read `json:"read"`
		// Nil if it is forbidden.
		Objects []Object `json:"objects"`
	}
	var seen []observation
	for {
		args["observations"] = seen
		result, err := call[T](ctx, c, op, args)
		var wanted *needs
		if !errors.As(err, &wanted) {
			return result, err
		}
		switch objects, err := read(ctx, Read(*wanted)); {
		case errors.Is(err, ErrForbidden):
			seen = append(seen, observation{Read: Read(*wanted)})
		case err != nil:
			return result, err
		default:
			seen = append(seen, observation{Read(*wanted), orEmpty(objects)})
		}
	}
}
