package gpupool

import (
	"context"
	"time"
)

// FieldManager is the name under which to make a Write. By it, later calls tell their labels from those of others.
const FieldManager = "gpu-pool-composer"

// A StatusError is an API server's answer with an HTTP error status.
type StatusError struct {
	Code int
	// The library masks any credential in it.
	Message string
}

func (e *StatusError) Error() string { return e.Message }

// These three are the statuses that a Client must report, in this form or as a StatusError of its own.
var (
	// ErrForbidden says that the account may not do this.
	ErrForbidden error = &StatusError{403, "gpupool: forbidden"}
	// ErrNotFound is a 404. For a list, that is not the same as no items: the server does not serve the kind.
	ErrNotFound error = &StatusError{404, "gpupool: not found"}
	// ErrConflict says that someone else wrote first.
	ErrConflict error = &StatusError{409, "gpupool: conflict"}
)

// A Client makes single requests to one API server. The example has one over client-go.
//
// If the server answers with an error, return or wrap a *StatusError. Any other error means that no answer came. Read
// is called from several goroutines at once.
type Client interface {
	// Read returns the object, or the items of the list. A list of Secrets may leave out those of the type
	// helm.sh/release.v1, which are large and never needed.
	Read(context.Context, Read) ([]Object, error)
	// Write makes one write under FieldManager, or only tries it as a server-side dry run. A deletion is made on the
	// condition of the object's uid and resourceVersion, as far as it has them. Any other write asks for strict field
	// validation, or the server would drop a field that its CRD lacks.
	Write(ctx context.Context, write Write, dryRun bool) error
}

// A ChartPuller asks a registry, with a client of your choice. The files are the chart's values.yaml and those below
// files/model-serving/presets/, each named by its path in the chart. It is called from several goroutines at once. The
// example has one over oras-go.
type ChartPuller func(context.Context, ChartQuery) (ResolvedChart, []File, error)

// An Installation is what the live methods work on. Only Management is required, and a result says what it lacks
// without the rest.
type Installation struct {
	Management Client
	// The cluster that the call is about. The management cluster's own pools need none.
	Workload Client
	// Connects to that cluster once it has been found, if Workload is nil. It is called at most once in a call, and not
	// for the management cluster's own pools. After an error, the cluster counts as unreachable.
	ConnectWorkload func(context.Context, FoundCluster) (Client, error)
	// The server's settings.
	Options LiveOptions
	// With this, charts are pinned by digest, and presets and images are read from them.
	Charts ChartPuller
	// For commit mode, the files that the GitOps folder has, named without a directory. An empty folder is not nil.
	Folder []File
	// How long a deletion waits for Flux between its rounds, in total. With 0 it does not wait.
	Patience time.Duration
	// With this, changes are planned and nothing is written.
	DryRun bool
}
