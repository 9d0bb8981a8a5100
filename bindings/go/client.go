package gpupool

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// ErrConflict is what a Client returns, or wraps, when someone else wrote first: for a 409, and for a 404 on an update
// or a deletion.
var ErrConflict = errors.New("gpupool: conflict")

// mostAttempts is how often a decision is made again because someone else wrote first.
const mostAttempts = 8

// A Client makes single requests to one API server. The example has one over client-go.
type Client interface {
	// Read answers as a Reader does.
	Read(context.Context, Read) ([]Object, error)
	// Write makes one write under FieldManager, or only tries it as a server-side dry run. A deletion is made on the
	// condition of the object's uid and resourceVersion, as far as it has them. Any other write asks for strict field
	// validation, or the server would drop a field that its CRD lacks.
	Write(ctx context.Context, write Write, dryRun bool) error
}

// client picks the one for a read or a write. Without a second, the library asks only for the management cluster's own
// workloads.
func (on Installation) client(isForWorkload bool) Client {
	if isForWorkload && on.Workload != nil {
		return on.Workload
	}
	return on.Management
}

func (on Installation) read(ctx context.Context, read Read) ([]Object, error) {
	if on.Management == nil {
		return nil, fmt.Errorf("%w: the installation has no Management", ErrInvalidArgument)
	}
	return on.client(read.Workload).Read(ctx, read)
}

func (on Installation) arguments(args arguments) arguments {
	args["options"], args["folder"], args["workloadAccess"] = on.Options, on.Folder, "managementCluster"
	if on.Workload != nil {
		args["workloadAccess"] = "connected"
	}
	return args
}

// progress is what has been written so far, in this attempt and in earlier ones.
type progress struct {
	on      Installation
	objects []ObjectPlan
	// As they were planned before the first write. A later attempt sees them half changed.
	pools     []PoolPlan
	conflicts int
}

// attempt tries each write as a dry run, and then makes them. Then objects and pools get those of earlier attempts too.
// It returns false if someone else wrote first.
func (p *progress) attempt(ctx context.Context, writes []Write, objects *[]ObjectPlan, pools *[]PoolPlan) (bool, error) {
	earlier := len(p.objects)
	for _, dryRun := range []bool{true, false} {
		for i, write := range writes {
			object := (*objects)[i]
			err := p.on.client(write.Workload).Write(ctx, write, dryRun)
			if errors.Is(err, ErrConflict) && p.conflicts < mostAttempts {
				p.conflicts++
				return false, nil
			} else if err != nil {
				return false, fmt.Errorf("gpupool: cannot %s %s %s, after %d writes that the same call goes on from: %w",
					write.Action, object.Kind, object.Name, len(p.objects), err)
			}
			if !dryRun && len(p.objects) == 0 {
				p.pools = *pools
			}
			if !dryRun {
				p.objects = append(p.objects, object)
			}
		}
	}
	if earlier > 0 {
		*objects, *pools = slices.Concat(p.objects[:earlier], *objects), p.pools
	}
	return true, nil
}
