// Package gpupool composes the pinned Flux OCIRepository and HelmRelease of a GPU node pool, and refuses whatever
// would give a broken pool.
//
// It runs the Rust library gpu-pool-composer, compiled to WebAssembly, in this process: no cgo, no subprocess, and no
// second copy of the rules. Make one [Composer] at start-up and share it.
//
// When an input is refused, the error is a [*RefusedError] with every finding. Warnings come beside the result.
package gpupool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

//go:generate go run ./internal/generate ../../schemas/api.schema.json types.go

//go:embed core.wasm
var module []byte

const (
	pageBytes = 64 << 10
	// An instance's memory never shrinks, so one that has grown past this is not used again.
	mostIdleBytes = 16 << 20
	mostCallBytes = 64 << 20
	// A call this small is too short to be worth a goroutine of its own.
	mostInlineBytes = 8 << 10
	// Each live call keeps an instance while it waits for the network, so their number is limited too.
	mostLiveCalls = 32
)

var (
	// ErrTooLarge is the error of a call whose arguments exceed 64 MiB together.
	ErrTooLarge = errors.New("gpupool: the input is too large")
	// ErrClosed is the error of a call after Close.
	ErrClosed = errors.New("gpupool: the composer is closed")
)

// A Composer runs the library. It is safe for concurrent use, and a call that fails does not affect another.
type Composer struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// One slot for each call that may run at a time; nil where no instance has been made yet.
	slots chan *instance
	// One token for each live call in progress.
	live   chan struct{}
	closed context.Context
	close  context.CancelFunc
	prices *File
}

type settings struct {
	memoryBytes int
	concurrency int
}

// An Option changes how a Composer runs.
type Option func(*settings)

// WithMemoryLimit limits the memory of each call, which is 1 GiB by default. A call that needs more fails.
func WithMemoryLimit(bytes int) Option {
	return func(s *settings) { s.memoryBytes = bytes }
}

// WithConcurrency limits how many calls run at a time, which is GOMAXPROCS by default. The others wait.
func WithConcurrency(calls int) Option {
	return func(s *settings) { s.concurrency = calls }
}

// New compiles the library to machine code, which is the slow part.
func New(ctx context.Context, options ...Option) (*Composer, error) {
	s := settings{memoryBytes: 1 << 30, concurrency: runtime.GOMAXPROCS(0)}
	for _, option := range options {
		option(&s)
	}
	pages := min(max(s.memoryBytes/pageBytes, 1), 1<<16)
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithMemoryLimitPages(uint32(pages)).WithDebugInfoEnabled(false))
	compiled, err := engine.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), module)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("gpupool: starting: %w", err), engine.Close(ctx))
	}
	c := &Composer{runtime: engine, compiled: compiled, slots: make(chan *instance, max(s.concurrency, 1))}
	c.live = make(chan struct{}, mostLiveCalls)
	c.closed, c.close = context.WithCancel(context.Background())
	for range cap(c.slots) {
		c.slots <- nil
	}
	return c, nil
}

// Close waits for the calls that are running, and frees the Composer's memory.
func (c *Composer) Close(ctx context.Context) error {
	c.close()
	live, held := 0, 0
	defer func() {
		for range live {
			<-c.live
		}
		for range held {
			c.slots <- nil
		}
	}()
	for ; live < cap(c.live); live++ {
		select {
		case c.live <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for ; held < cap(c.slots); held++ {
		select {
		case <-c.slots:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return c.runtime.Close(ctx)
}

// exchange sends one call to a free instance and returns its answer.
func (c *Composer) exchange(ctx context.Context, call []byte) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var free *instance
	select {
	case free = <-c.slots:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.closed.Done():
		return nil, ErrClosed
	}
	if ctx.Done() == nil || len(call) <= mostInlineBytes {
		return c.run(free, call)
	}
	// wazero can interrupt a call only by checking in every loop, which slows all calls. The library bounds its own
	// work, so a cancelled call is left to finish unobserved.
	type outcome struct {
		answer []byte
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		answer, err := c.run(free, call)
		done <- outcome{answer, err}
	}()
	select {
	case o := <-done:
		return o.answer, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// run owns a slot, and gives it back.
func (c *Composer) run(in *instance, call []byte) (answer []byte, err error) {
	defer func() {
		if in != nil && (err != nil || in.module.Memory().Size() > mostIdleBytes) {
			_ = in.module.Close(context.Background())
			in = nil
		}
		c.slots <- in
	}()
	if c.closed.Err() != nil {
		return nil, ErrClosed
	}
	if in == nil {
		if in, err = c.instantiate(); err != nil {
			return nil, err
		}
	}
	return in.answer(call)
}

// reserve gives a live call an instance of its own, which keeps the call's state between its steps. The exchange goes
// on after ctx has ended, since the library must then say what was written.
func (c *Composer) reserve(ctx context.Context) (exchange func([]byte) ([]byte, error), end func(), err error) {
	select {
	case c.live <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case <-c.closed.Done():
		return nil, nil, ErrClosed
	}
	in, err := c.instantiate()
	if err != nil {
		<-c.live
		return nil, nil, err
	}
	exchange = func(call []byte) ([]byte, error) {
		slot := <-c.slots
		defer func() { c.slots <- slot }()
		return in.answer(call)
	}
	return exchange, func() {
		_ = in.module.Close(context.Background())
		<-c.live
	}, nil
}

func (c *Composer) instantiate() (*instance, error) {
	if c.closed.Err() != nil {
		return nil, ErrClosed
	}
	made, err := c.runtime.InstantiateModule(context.Background(), c.compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, fmt.Errorf("gpupool: starting an instance: %w", err)
	}
	return &instance{module: made, input: made.ExportedFunction("input"), call: made.ExportedFunction("call")}, nil
}

type instance struct {
	module      api.Module
	input, call api.Function
}

func (in *instance) answer(call []byte) ([]byte, error) {
	answer, err := in.exchange(call)
	if err != nil {
		return nil, fmt.Errorf("gpupool: the call was aborted, perhaps because it ran out of memory: %w", err)
	}
	return answer, nil
}

func (in *instance) exchange(call []byte) ([]byte, error) {
	stack := []uint64{uint64(len(call))}
	if err := in.input.CallWithStack(context.Background(), stack); err != nil {
		return nil, err
	}
	if !in.module.Memory().Write(uint32(stack[0]), call) {
		return nil, errors.New("the call lies outside the memory")
	}
	if err := in.call.CallWithStack(context.Background(), stack); err != nil {
		return nil, err
	}
	answer, ok := in.module.Memory().Read(uint32(stack[0]>>32), uint32(stack[0]))
	if !ok {
		return nil, errors.New("the answer lies outside the memory")
	}
	return append([]byte(nil), answer...), nil
}
