package gpupool

import (
	"context"
	"encoding/json"
	"errors"
)

// FieldManager is the name under which to make a Write. By it, later calls tell their labels from those of others.
const FieldManager = "gpu-pool-composer"

// ErrForbidden is what a Reader returns, or wraps, when the account may not read something.
var ErrForbidden = errors.New("gpupool: forbidden")

// ErrNotFound is what a Reader returns, or wraps, for a 404. For a list, that is not the same as no items: the server
// does not serve the kind, and nothing may be concluded from it.
var ErrNotFound = errors.New("gpupool: not found")

// A Reader answers with the object or the list's items.
// The methods that take a Reader never ask it for a read of the workload cluster.
// A list of Secrets may leave out those of the type helm.sh/release.v1, which are large and never needed.
type Reader func(context.Context, Read) ([]Object, error)

// Snapshot derives the request for a live cluster and its pools. It holds no credential.
//
// A faulty pool gets a warning. If one of its values does not fit its field's type, only Content has that value.
func (c *Composer) Snapshot(ctx context.Context, read Reader, target Target, options LiveOptions) (*Requests, error) {
	snapshot, err := decide[*Requests](ctx, c, read, "snapshot", arguments{"target": target, "options": options})
	if misfit := new(*json.UnmarshalTypeError); snapshot != nil && errors.As(err, misfit) {
		return snapshot, nil
	}
	return snapshot, err
}

// Status returns the state of a cluster's pools.
func (c *Composer) Status(ctx context.Context, read Reader, target Target) ([]PoolStatus, error) {
	pools, err := decide[[]NodePool](ctx, c, read, "status", arguments{"target": target})
	if err != nil {
		return nil, err
	}
	states := make([]PoolStatus, len(pools))
	for i, pool := range pools {
		states[i] = pool.PoolStatus
	}
	return states, nil
}

// A NodePool is a pool's state, with the steps that its phase comes from.
type NodePool struct {
	PoolStatus
	Steps []PoolStep `json:"steps,omitempty"`
}

// ClusterStatus returns the state of a cluster's pools and companions, with warnings. If pool is not "", the
// other pools are left out, and nothing is listed.
func (c *Composer) ClusterStatus(ctx context.Context, read Reader, target Target, pool string) (*ClusterStatus, error) {
	return decide[*ClusterStatus](ctx, c, read, "clusterStatus", arguments{"target": target, "pool": orNull(pool)})
}

// FleetStatus returns the pools and companions of every cluster, with their skew and cost. If namespace is not "", it
// looks only there.
func (c *Composer) FleetStatus(ctx context.Context, read Reader, namespace string) (*FleetStatus, error) {
	return decide[*FleetStatus](ctx, c, read, "fleetStatus", arguments{"namespace": orNull(namespace)})
}

// PlanCreate decides the writes that add a pool, with whichever companions the cluster lacks. CreateNodePool also
// makes them, and tells more.
//
// A *RefusedError has every fault, each at the name of a field. If a field is malformed, the error matches
// ErrInvalidArgument too.
func (c *Composer) PlanCreate(ctx context.Context, read Reader, target Target, pool NewPool, options LiveOptions) (*Changes, error) {
	changes, err := decide[*Changes](ctx, c, read, "create", arguments{"target": target, "pool": pool, "options": options})
	if !errors.Is(err, ErrInvalidArgument) {
		return changes, err
	}
	// That operation stops at the first malformed field, and this one does not.
	together := struct {
		Target
		NewPool
	}{target, pool}
	_, all := decide[json.RawMessage](ctx, c, read, "createNodePool", arguments{"arguments": together, "options": options})
	if refused := new(*RefusedError); errors.As(all, refused) {
		return nil, malformedError{*refused}
	}
	return nil, err
}

// A malformedError is a refusal that is an invalid argument as well.
type malformedError struct{ *RefusedError }

func (e malformedError) Unwrap() []error { return []error{e.RefusedError, ErrInvalidArgument} }

// PlanApply decides the writes that bring a request onto the cluster.
func (c *Composer) PlanApply(ctx context.Context, read Reader, request Request, options LiveOptions) (*Changes, error) {
	return decide[*Changes](ctx, c, read, "apply", arguments{"request": request, "options": options})
}

// PlanDelete decides the writes that take a pool away. For a cluster that is gone, the pool may be "".
//
// It does not see the workload cluster, so the last pool beside a slice needs the allowance not-seen. DeleteNodePool
// takes serving down in order, and clears what two concurrent deletions leave to each other.
func (c *Composer) PlanDelete(ctx context.Context, read Reader, target Target, pool string, options LiveOptions) (*Changes, error) {
	return decide[*Changes](ctx, c, read, "delete", arguments{"target": target, "pool": orNull(pool), "options": options})
}

// Removal returns what is left of a deleted pool, and of the companions that go with it.
func (c *Composer) Removal(ctx context.Context, read Reader, target Target, pool string) (*Removal, error) {
	return decide[*Removal](ctx, c, read, "removal", arguments{"target": target, "pool": pool})
}

type observation struct {
	Read Read `json:"read"`
	// Nil if it is forbidden or has failed.
	Objects  []Object `json:"objects"`
	Failure  string   `json:"failure,omitempty"`
	NotFound bool     `json:"notFound,omitempty"`
}

// decide repeats a call with the answers to a batch of reads, until it needs no more. The answers stay in args.
func decide[T any](ctx context.Context, c *Composer, read Reader, op string, args arguments) (T, error) {
	seen, _ := args["observations"].([]observation)
	args["batch"] = true
	for {
		args["observations"] = seen
		result, err := call[T](ctx, c, op, args)
		var batch needs
		if !errors.As(err, &batch) {
			return result, err
		}
		for _, wanted := range batch {
			switch objects, err := read(ctx, wanted); {
			case errors.Is(err, ErrForbidden):
				seen = append(seen, observation{Read: wanted})
			case errors.Is(err, ErrNotFound):
				seen = append(seen, observation{Read: wanted, NotFound: true})
			case err != nil && wanted.Workload && ctx.Err() == nil:
				// The decision goes on, and says what it could not see.
				seen = append(seen, observation{Read: wanted, Failure: err.Error()})
			case err != nil:
				return result, err
			default:
				seen = append(seen, observation{Read: wanted, Objects: orEmpty(objects)})
			}
		}
	}
}
