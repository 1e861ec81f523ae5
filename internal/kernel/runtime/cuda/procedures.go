package cuda

import (
	"errors"
	"sync"

	"github.com/irsift/irsift/internal/worker"
)

// theGPU is the worker's context, made on first use.
var theGPU = sync.OnceValues(openGPU)

// An answer is a procedure's result, or why the worker is of no more use.
type answer[Reply any] struct {
	Reply Reply
	Lost  string // completes "the worker ..."
}

// A procedure is a function that runs in a worker with the driver loaded.
type procedure[Request, Reply any] struct {
	worker.Procedure[Request, answer[Reply]]
}

func define[Request, Reply any](name string, fn func(*gpu, Request) (Reply, error)) procedure[Request, Reply] {
	return procedure[Request, Reply]{worker.Define("cuda."+name, func(request Request) (a answer[Reply], err error) {
		g, err := theGPU()
		if err != nil {
			return a, err
		}
		a.Reply, err = fn(g, request)
		switch {
		case deviceFault(err) != nil:
			a.Lost = "lost the GPU's context to " + deviceFault(err).Error()
			err = nil
		case errors.Is(err, errForgotten) || errors.Is(err, errTimeout):
			a.Lost = err.Error()
			err = nil
		}
		return a, err
	})}
}

type loadRequest struct {
	Key    string
	Module Module
}

var (
	probe   = define("probe", func(g *gpu, _ bool) (Info, error) { return g.Info, nil })
	load    = define("load", func(g *gpu, r loadRequest) (string, error) { return g.load(r.Key, r.Module) })
	submit  = define("submit", func(g *gpu, s submission) (bool, error) { return true, g.submit(s) })
	collect = define("collect", func(g *gpu, _ bool) (landing, error) { return g.collect() })
	halt    = define("halt", func(g *gpu, _ bool) (bool, error) { return true, g.halt() })
)
