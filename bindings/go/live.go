package gpupool

import (
	"context"
	"encoding/json"
	"errors"
)

// Snapshot derives the request for a live cluster and its pools. It holds no credential.
//
// A faulty pool gets a warning. If one of its values does not fit its field's type, only Content has that value.
func (c *Composer) Snapshot(ctx context.Context, on Installation, target Target) (*Requests, error) {
	snapshot, err := run[*Requests](ctx, c, on, "snapshot", arguments{"target": target})
	if misfit := new(*json.UnmarshalTypeError); snapshot != nil && errors.As(err, misfit) {
		return snapshot, nil
	}
	return snapshot, err
}

// NodePoolStatus returns the state of one pool and the cluster's companions, or with "" of all its pools. With access to
// the workload cluster, a pool's phase takes its nodes into account. For one pool of a target with a namespace, it needs
// no right to list on the management cluster.
func (c *Composer) NodePoolStatus(ctx context.Context, on Installation, target Target, pool string) (*ClusterStatus, error) {
	return run[*ClusterStatus](ctx, c, on, "clusterStatus", arguments{"target": target, "pool": orNull(pool)})
}

// FleetStatus returns the pools and companions of every cluster, with their skew and cost. If namespace is not "", it
// looks only there.
func (c *Composer) FleetStatus(ctx context.Context, on Installation, namespace string) (*FleetStatus, error) {
	// These are for one cluster.
	on.Workload, on.ConnectWorkload = nil, nil
	return run[*FleetStatus](ctx, c, on, "fleetStatus", arguments{"namespace": orNull(namespace)})
}

// Apply brings a request onto the cluster. Pools that it does not mention stay. If the call stops after a write, the
// result is Partial, and the same call goes on from there.
func (c *Composer) Apply(ctx context.Context, on Installation, request Request) (*ApplyResult, error) {
	return run[*ApplyResult](ctx, c, on, "apply", arguments{"request": request})
}

// ClearGoneCluster deletes the backend of a cluster that is gone, which is the one object that does not go with it.
func (c *Composer) ClearGoneCluster(ctx context.Context, on Installation, target Target) (*ApplyResult, error) {
	return run[*ApplyResult](ctx, c, on, "clearGoneCluster", arguments{"target": target})
}

// Removal returns what is left of a deleted pool, and of the companions that go with it.
func (c *Composer) Removal(ctx context.Context, on Installation, target Target, pool string) (*Removal, error) {
	return run[*Removal](ctx, c, on, "removal", arguments{"target": target, "pool": pool})
}
