package gpupool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// A step is what the library's loop asks for. With nothing else set, it is a sleep.
type step struct {
	Reads       []Read
	Charts      []ChartQuery
	Write       *Write
	DryRun      bool
	SleepMillis int64
	// With access on demand, the workload cluster once it has been found.
	Cluster *FoundCluster
}

// run starts a live operation, and carries out its steps. Every decision is the library's.
func run[T any](ctx context.Context, c *Composer, on Installation, op string, args arguments) (result T, err error) {
	if on.Management == nil {
		return result, fmt.Errorf("%w: the installation has no Management", ErrInvalidArgument)
	}
	exchange, end, err := c.reserve(ctx)
	if err != nil {
		return result, err
	}
	defer end()
	args["options"], args["folder"], args["pullsCharts"] = on.Options, on.Folder, on.Charts != nil
	args["dryRun"], args["timeoutMillis"], args["prices"] = on.DryRun, max(on.Patience.Milliseconds(), 0), c.prices
	if on.Workload != nil {
		args["workloadAccess"] = "connected"
	} else if on.ConnectWorkload != nil {
		args["workloadAccess"] = "onDemand"
	}
	start := time.Now()
	args["unixMillis"] = max(start.UnixMilli(), 0)
	resume := func(reply arguments) (T, *step, error) {
		return send[T](exchange, "next", arguments{"reply": reply, "elapsedMillis": time.Since(start).Milliseconds()})
	}
	result, next, err := send[T](exchange, op, args)
	for next != nil {
		if next.Cluster != nil && on.Workload == nil {
			on.Workload = onDemand(ctx, on.ConnectWorkload, *next.Cluster)
		}
		reads := len(next.Reads)
		result, next, err = resume(on.carryOut(ctx, next))
		// Objects that cannot be handed over count as failed reads, so that the library still says what was written.
		if reads > 0 && (errors.Is(err, ErrTooLarge) || errors.Is(err, ErrInvalidArgument)) {
			result, next, err = resume(arguments{"reads": slices.Repeat([]arguments{answerOf(nil, err)}, reads)})
		}
	}
	if refused := new(*RefusedError); errors.As(err, refused) {
		(*refused).cause = ctx.Err()
	}
	return result, err
}

func (on Installation) carryOut(ctx context.Context, next *step) arguments {
	reply := arguments{}
	switch {
	case ctx.Err() != nil:
	case next.Write != nil:
		err := on.client(next.Write.Workload).Write(ctx, *next.Write, next.DryRun)
		reply["write"] = answerOf(nil, err)
		// A write that has succeeded counts, however late.
		if err == nil {
			return reply
		}
	case next.Reads != nil:
		reply["reads"] = atOnce(next.Reads, func(read Read) arguments { return answerOf(on.client(read.Workload).Read(ctx, read)) })
	case next.Charts != nil:
		reply["charts"] = atOnce(next.Charts, func(query ChartQuery) arguments { return on.pull(ctx, query) })
	default:
		select {
		case <-time.After(time.Duration(next.SleepMillis) * time.Millisecond):
		case <-ctx.Done():
		}
	}
	reply["deadline"] = ctx.Err() != nil
	return reply
}

// Without a second client, the library asks only for the management cluster's own workloads.
func (on Installation) client(isForWorkload bool) Client {
	if isForWorkload && on.Workload != nil {
		return on.Workload
	}
	return on.Management
}

func (on Installation) pull(ctx context.Context, query ChartQuery) arguments {
	resolved, files, err := on.Charts(ctx, query)
	if err != nil {
		return arguments{"url": query.URL, "failure": messageOf(err)}
	}
	return arguments{"url": query.URL, "resolved": resolved, "files": files}
}

func answerOf(objects []Object, err error) arguments {
	if status := new(*StatusError); errors.As(err, status) {
		return arguments{"status": (*status).Code, "failure": messageOf(err)}
	} else if err != nil {
		return arguments{"failure": messageOf(err)}
	}
	return arguments{"objects": objects}
}

func messageOf(err error) string { return strings.ToValidUTF8(err.Error(), "?") }

func atOnce[Q any](questions []Q, answer func(Q) arguments) []arguments {
	answers := make([]arguments, len(questions))
	var running sync.WaitGroup
	for i, question := range questions {
		running.Add(1)
		go func() {
			defer running.Done()
			answers[i] = answer(question)
		}()
	}
	running.Wait()
	return answers
}
