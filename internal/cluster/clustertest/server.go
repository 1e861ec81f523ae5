// Package clustertest runs the stock NATS server, on loopback, for tests.
package clustertest

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// A Server is a process, which a test may kill and start again.
type Server struct {
	URL   string
	Store string // its folder

	t       testing.TB
	config  string
	port    string
	process *exec.Cmd
}

// Start starts a server with the configuration, or with JetStream alone if that is empty.
// The quick suite does without NATS, so there it skips the test.
func Start(t testing.TB, config string) *Server {
	t.Helper()
	toolchaintest.SkipIfQuick(t)
	s := &Server{t: t, Store: t.TempDir(), config: filepath.Join(t.TempDir(), "nats.conf"), port: "-1"}
	s.Configure(cmp.Or(config, "jetstream {}"))
	t.Cleanup(s.Kill)
	s.Revive()
	return s
}

// Configure sets the configuration of the server's next start.
func (s *Server) Configure(config string) {
	if err := os.WriteFile(s.config, []byte(config+"\n"), 0o666); err != nil {
		s.t.Fatal(err)
	}
}

// Revive starts a killed server, on its port and with its store.
func (s *Server) Revive() {
	program, _ := exec.LookPath("nats-server")
	args := []string{"--config", s.config, "--addr", "127.0.0.1", "--port", s.port}
	if config, _ := os.ReadFile(s.config); strings.Contains(string(config), "jetstream") {
		args = append(args, "--jetstream", "--store_dir", s.Store)
	}
	program = cmp.Or(program, "/usr/sbin/nats-server") // which is not on a Debian user's path
	s.process = exec.Command(program, args...)
	s.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stderr, err := s.process.StderrPipe()
	if err := cmp.Or(err, s.process.Start()); err != nil {
		s.t.Fatalf("%v; `scripts/setup.sh test` installs nats-server", err)
	}
	var log strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		log.WriteString(lines.Text() + "\n")
		_, port, listens := strings.Cut(lines.Text(), "client connections on 127.0.0.1:")
		if listens && s.URL == "" {
			s.port = port
			s.URL = "nats://127.0.0.1:" + port
		}
		if strings.Contains(lines.Text(), "Server is ready") {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the server
			return
		}
	}
	s.t.Fatalf("the server did not start:\n%s", &log)
}

// Kill gives the server no chance to save anything.
func (s *Server) Kill() {
	if s.process.Process != nil {
		_ = s.process.Process.Kill() // it may be dead already
		_ = s.process.Wait()
	}
}

// Streams returns the names of the server's streams, and so of its buckets too.
func (s *Server) Streams() (names []string) {
	conn, err := nats.Connect(s.URL)
	if err != nil {
		s.t.Fatal(err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		s.t.Fatal(err)
	}
	lister := js.StreamNames(s.t.Context())
	for name := range lister.Name() {
		names = append(names, name)
	}
	if lister.Err() != nil {
		s.t.Fatal(lister.Err())
	}
	return names
}
