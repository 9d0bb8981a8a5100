package gpupool

import (
	"context"
	"encoding/json"
)

// An Impact is what a change does to a pool.
type Impact string

// The impacts, from harmless to grave.
const (
	ImpactNone            Impact = "none"
	ImpactInPlace         Impact = "in-place"
	ImpactCreatesPool     Impact = "creates-pool"
	ImpactMayReplaceNodes Impact = "may-replace-nodes"
	ImpactReplacesNodes   Impact = "replaces-nodes"
	ImpactDeletesPool     Impact = "deletes-pool"
)

// An Action is what happens to an object.
type Action string

// The actions.
const (
	ActionCreate Action = "create"
	ActionUpdate Action = "update"
	ActionDelete Action = "delete"
)

// A Plan is the difference between two states. It holds no credential.
type Plan struct {
	// Those that change.
	Objects []ObjectPlan `json:"objects"`
	Pools   []PoolPlan   `json:"pools"`
	// Warnings.
	Findings []Finding `json:"findings"`
	// The gravest impact on any pool.
	Impact Impact `json:"impact"`
	// The plan as a diff.
	Text string `json:"text"`
}

// An ObjectPlan says what happens to one object.
type ObjectPlan struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	Action     Action `json:"action"`
	// For an update, the paths that change.
	Changes []string `json:"changes"`
	// The same with their values.
	Details []Change `json:"details"`
}

// A Change is one value that differs. Old is empty where it is added, and New where it is removed.
type Change struct {
	Path string          `json:"path"`
	Old  json.RawMessage `json:"old,omitempty"`
	New  json.RawMessage `json:"new,omitempty"`
}

// A PoolPlan says what happens to one pool.
type PoolPlan struct {
	// <cluster>-<pool>.
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Impact    Impact `json:"impact"`
	// The gravest first.
	Reasons []Reason `json:"reasons"`
	// For a new pool.
	Summary *PoolSummary `json:"summary,omitempty"`
}

// A Reason is one cause of an impact.
type Reason struct {
	Impact  Impact `json:"impact"`
	Message string `json:"message"`
}

// Plan compares two states, each given as requests, manifests or both. Faults in the old one never stand in the way.
func (c *Composer) Plan(ctx context.Context, before, after []File) (*Plan, error) {
	return call[*Plan](ctx, c, "plan", arguments{"old": before, "new": after})
}
