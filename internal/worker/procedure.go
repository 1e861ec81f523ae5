// This file is remote procedure call over a worker's pipes, with gob as the encoding.

package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/irsift/irsift/internal/errs"
)

// selfName is the argv[0] that tells this executable to be a worker.
const selfName = "irsift-worker"

// Native code runs on the main thread, whose stack follows ulimit -s. Other
// threads get as little as 2 MB, which LLVM's recursive passes overflow.
func init() {
	if os.Args[0] == selfName {
		runtime.LockOSThread()
	}
}

// A Procedure is a Go function that runs in a worker, where it may call native code.
type Procedure[Request, Reply any] struct{ name string }

type handler func(request *gob.Decoder, reply *gob.Encoder) error

var handlers = map[string]handler{}

// An outcome carries a procedure's results back to its caller.
type outcome[Reply any] struct {
	Reply    Reply
	Error    string
	BadInput bool
}

// Define makes fn callable in workers. Call it from a package-level variable's
// initialiser, so that parent and child agree on what exists.
func Define[Request, Reply any](name string, fn func(Request) (Reply, error)) Procedure[Request, Reply] {
	handlers[name] = func(in *gob.Decoder, out *gob.Encoder) error {
		var request Request
		if err := in.Decode(&request); err != nil {
			return err
		}
		var result outcome[Reply]
		err := errs.Recover(name, func() (err error) {
			result.Reply, err = fn(request)
			return err
		})
		if err != nil {
			result.Error = err.Error()
			result.BadInput = errs.IsInput(err)
		}
		return out.Encode(result)
	}
	return Procedure[Request, Reply]{name: name}
}

// Call runs the procedure in a worker made by Self.
func (p Procedure[Request, Reply]) Call(ctx context.Context, in *Process, request Request, limits Limits,
) (Reply, error) {
	var result outcome[Reply]
	var message bytes.Buffer
	encoder := gob.NewEncoder(&message)
	if err := errors.Join(encoder.Encode(p.name), encoder.Encode(request)); err != nil {
		return result.Reply, err
	}
	reply, err := in.Call(ctx, message.Bytes(), limits)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(reply)).Decode(&result)
	}
	switch {
	case result.BadInput:
		err = errs.Inputf("%s", result.Error)
	case result.Error != "":
		err = errors.New(result.Error)
	}
	return result.Reply, err
}

// ServeIfChild serves procedures and exits if this process is a worker, and
// otherwise returns. It comes first in main, and in TestMain where tests use workers.
func ServeIfChild() {
	if os.Args[0] != selfName {
		return
	}
	_ = os.WriteFile("/proc/self/comm", []byte(selfName), 0) // only for top, which would show "exe"
	err := serve(os.NewFile(requestFD, "requests"), os.NewFile(replyFD, "replies"))
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func serve(requests, replies *os.File) error {
	message := []byte(greeting)
	for {
		if err := writeFrame(replies, message); err != nil {
			return err
		}
		request, err := readFrame(requests)
		if err != nil {
			return err
		}
		var name string
		var reply bytes.Buffer
		decoder := gob.NewDecoder(bytes.NewReader(request))
		if err := decoder.Decode(&name); err != nil {
			return err
		}
		if err := handlers[name](decoder, gob.NewEncoder(&reply)); err != nil {
			return err
		}
		message = reply.Bytes()
	}
}
