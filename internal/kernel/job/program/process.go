package program

// This file runs the program's process, and hands the messages of its runtime to one goroutine.

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
)

// A connection is that of one process. A command such as `make test` starts many.
type connection struct {
	net.Conn
	pid int
	processState
}

// A delivery is a message, or if that is nil the end of its connection.
type delivery struct {
	from    *connection
	message *host.Message
}

// An exit is how the program's process ended.
type exit struct {
	status    int
	signal    syscall.Signal // that killed it, or zero
	outOfTime bool
}

// graceTime is how long a program gets to say where it is, once its time is up.
const graceTime = 5 * time.Second

// runProcess runs the program to its end, or for at most the limit if there is one.
func (r *run) runProcess(ctx context.Context, path string, output io.Writer, limit time.Duration) (exit, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	name := "irsift-" + rand.Text()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: "@" + name})
	if err != nil {
		return exit{}, err
	}
	defer listener.Close()
	deliveries := make(chan delivery)
	go accept(ctx, listener, deliveries)

	// It stays in this process group, so that it can read the terminal and Ctrl-C reaches it.
	cmd := exec.CommandContext(ctx, path, r.Args...)
	cmd.Env = append(os.Environ(), host.SocketVariable+"="+name)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if output != nil {
		cmd.Stdout = output
		cmd.Stderr = output
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return exit{}, errs.Inputf("the program does not start: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		close(exited)
	}()
	outOfTime, err := r.serveUntil(ctx, exited, deliveries, cmd.Process, limit)
	cancel()
	<-exited
	ending := exit{status: cmd.ProcessState.ExitCode(), outOfTime: outOfTime}
	if status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		ending.signal = status.Signal()
		ending.status = 128 + int(ending.signal)
	}
	return ending, err
}

// serveUntil answers messages until the process has exited. Each gets a reply, so none is still on its way then.
func (r *run) serveUntil(
	ctx context.Context, exited <-chan struct{}, deliveries <-chan delivery, process *os.Process, limit time.Duration,
) (outOfTime bool, err error) {
	connected := map[int]bool{} // by pid
	signalAll := func(signal syscall.Signal) {
		for pid := range connected {
			_ = syscall.Kill(pid, signal) // it may just have exited
		}
		if len(connected) == 0 || signal == syscall.SIGKILL {
			_ = process.Signal(signal)
		}
	}
	defer signalAll(syscall.SIGKILL)
	var timeUp <-chan time.Time
	if limit > 0 {
		timeUp = time.After(limit)
	}
	for {
		select {
		case <-exited:
			return outOfTime, ctx.Err()
		case <-timeUp:
			if outOfTime {
				return true, nil
			}
			outOfTime = true
			signalAll(syscall.SIGXCPU)
			timeUp = time.After(graceTime)
		case d := <-deliveries:
			connected[d.from.pid] = true
			if d.message == nil {
				delete(connected, d.from.pid)
				continue
			}
			reply, err := r.answer(ctx, &d.from.processState, d.message)
			if err != nil {
				return outOfTime, err
			}
			_ = reply.Send(d.from) // a process that has died needs none
		}
	}
}

func accept(ctx context.Context, listener *net.UnixListener, deliveries chan<- delivery) {
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			return
		}
		go receive(ctx, conn, deliveries)
	}
}

func receive(ctx context.Context, conn *net.UnixConn, deliveries chan<- delivery) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	peer, err := peerOf(conn)
	if err != nil || int(peer.Uid) != os.Geteuid() { // any user of the machine can connect to such a socket
		return
	}
	from := &connection{Conn: conn, pid: int(peer.Pid)}
	for err == nil {
		d := delivery{from: from}
		if d.message, err = host.Receive(conn); err != nil {
			d.message = nil
		}
		select {
		case deliveries <- d:
		case <-ctx.Done():
			return
		}
	}
}

func peerOf(conn *net.UnixConn) (peer *unix.Ucred, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var peerErr error
	err = raw.Control(func(fd uintptr) {
		peer, peerErr = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	})
	return peer, errors.Join(err, peerErr)
}
