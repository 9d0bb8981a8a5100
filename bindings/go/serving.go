package gpupool

import "context"

// A Toleration is Kubernetes' own.
type Toleration struct {
	Key               string `json:"key,omitzero"`
	Operator          string `json:"operator,omitzero"`
	Value             string `json:"value,omitzero"`
	Effect            string `json:"effect,omitzero"`
	TolerationSeconds *int64 `json:"tolerationSeconds,omitzero"`
}

// Scheduling is the placement of a runtime or a model preset.
type Scheduling struct {
	Tolerations  []Toleration      `json:"tolerations,omitempty"`
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
}

// Discovery is spec.gpuPool of the platform's discovery ConfigMap.
type Discovery struct {
	Taint        *NodeTaint        `json:"taint,omitempty"`
	NodeSelector map[string]string `json:"nodeSelector"`
}

// A Placement is what follows from a GPUPool.
type Placement struct {
	// Nil for a taint with an empty key.
	Toleration *Toleration `json:"toleration"`
	// The pool's toleration first, equal entries once, and the preset's selector keys win. Nil if both are empty.
	Scheduling *Scheduling `json:"scheduling"`
	Discovery  Discovery   `json:"discovery"`
}

// Place merges a pool's taint and selector into a preset's scheduling.
func (c *Composer) Place(ctx context.Context, pool GPUPool, preset Scheduling) (*Placement, error) {
	return call[*Placement](ctx, c, "place", arguments{"gpuPool": pool, "preset": preset})
}

// ClusterAccess says how model-manager reaches a workload cluster.
type ClusterAccess struct {
	APIServer string `json:"apiServer"`
	// In PEM.
	CABundle string `json:"caBundle"`
}

// Backend returns the ConfigMap that registers a request's cluster and pools with model-manager.
// The management cluster itself needs no access.
func (c *Composer) Backend(ctx context.Context, request Request, access *ClusterAccess, options LiveOptions) (Object, error) {
	return call[Object](ctx, c, "backend", arguments{"request": request, "access": access, "options": options})
}
