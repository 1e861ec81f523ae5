package cuda

// This file defines the remote procedure calls from a Client to its worker. The driver runs in a worker because a
// device fault ruins the process that it happens in.

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/worker"
)

// theGPU is the worker's context, made on first use.
var theGPU = sync.OnceValues(openGPU)

// A response is a procedure's result, or why the worker is of no more use.
type response[Reply any] struct {
	Reply Reply
	Fatal string // completes "the worker ..."
}

// A procedure is a function that runs in a worker with the driver loaded.
type procedure[Request, Reply any] struct {
	worker.Procedure[Request, response[Reply]]
}

func define[Request, Reply any](name string, fn func(*gpu, Request) (Reply, error)) procedure[Request, Reply] {
	serve := func(request Request) (response[Reply], error) {
		g, err := theGPU()
		if err != nil {
			return response[Reply]{}, err
		}
		reply, err := fn(g, request)
		if fatal := fatalReason(err); fatal != "" {
			return response[Reply]{Reply: reply, Fatal: fatal}, nil
		}
		return response[Reply]{Reply: reply}, err
	}
	return procedure[Request, Reply]{Procedure: worker.Define("cuda."+name, serve)}
}

// fatalReason returns why the worker must be replaced after the error, or "".
func fatalReason(err error) string {
	if fault := deviceFault(err); fault != nil {
		return "lost the GPU's context to " + fault.Error()
	}
	if errors.Is(err, errRestarted) || errors.Is(err, errTimeout) {
		return err.Error()
	}
	return ""
}

// call ends a worker that is of no more use, so that the next call makes a new context.
func (p procedure[Request, Reply]) call(
	ctx context.Context, process *worker.Process, request Request, timeout time.Duration,
) (Reply, error) {
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	got, err := p.Call(ctx, process, request, worker.Limits{Time: timeout})
	if got.Fatal != "" {
		process.Stop()
		err = &worker.Failure{Kind: worker.Crash, Reason: got.Fatal}
	}
	return got.Reply, err
}

// withGracePeriod returns a context that is cancelled gracePeriod after its parent.
func withGracePeriod(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	stopWatching := context.AfterFunc(parent, func() {
		time.AfterFunc(gracePeriod, func() { cancel(context.Cause(parent)) })
	})
	return ctx, func() {
		stopWatching()
		cancel(nil)
	}
}

type loadRequest struct {
	Key    string
	Module Module
}

// A bool stands for no request, or no reply.
var (
	probe   = define("probe", func(g *gpu, _ bool) (Info, error) { return g.Info, nil })
	load    = define("load", func(g *gpu, r loadRequest) (string, error) { return g.load(r.Key, r.Module) })
	submit  = define("submit", func(g *gpu, s submission) (bool, error) { return true, g.submit(s) })
	collect = define("collect", func(g *gpu, _ bool) (batchResult, error) { return g.collect() })
	halt    = define("halt", func(g *gpu, _ bool) (bool, error) { return true, g.halt() })
)
