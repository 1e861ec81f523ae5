// Package cluster runs the units of campaigns on other machines, through NATS JetStream.
//
// The process that runs a campaign, its coordinator, opens a queue for each kind of machine that its
// units require, and calls for workers to it. A queue holds nothing that the campaign's store cannot
// give again. So there is one answer to every trouble with the server: discard the queue, open
// another, and publish what is not yet committed.
package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/errs"
)

// An Address says how to reach a server, and who we are to it.
type Address struct {
	URL           string // or several, with commas between
	Credentials   string // the file of a user's JWT and seed, or of an NKey's seed
	CA, Cert, Key string // PEM files
	Insecure      bool   // whether a server beyond loopback may lack TLS or authentication
}

var userInfo = regexp.MustCompile(`(^|,|://)[^,/]*@`)

// commaInPassword matches what reads both as two servers and as one whose password has a comma.
var commaInPassword = regexp.MustCompile(`(^|,)[^,@]*,[^,/]*@`)

// Public returns the URL without its password or token.
func (a Address) Public() string { return userInfo.ReplaceAllString(a.URL, "$1") }

// exposure reports whether any of the servers is beyond loopback, and whether each URL has credentials.
// It resolves no name, since what a name means can change.
func (a Address) exposure() (remote, named bool, err error) {
	named = true
	for text := range strings.SplitSeq(a.URL, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.Scheme != "nats" && u.Scheme != "tls" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" ||
			commaInPassword.MatchString(a.URL) {
			return false, false, errs.Inputf("--nats must be a URL such as nats://localhost:4222 or tls://HOST:4222, with any punctuation in a password percent-encoded")
		}
		ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address
		remote = remote || u.Hostname() != "localhost" && !ip.IsLoopback()
		named = named && u.User != nil
	}
	return remote, named, nil
}

// A Server is a connection that outlasts restarts of the server.
type Server struct {
	name   string
	conn   *nats.Conn
	js     jetstream.JetStream
	closed chan struct{}
	// askedForCertificate is whether the latest TLS handshake did. NATS asks only if it verifies.
	askedForCertificate atomic.Bool
}

// letsAnyoneIn reports whether the server that is now connected asked for no credentials.
func (s *Server) letsAnyoneIn(conn *nats.Conn) bool {
	return !conn.AuthRequired() && !s.askedForCertificate.Load()
}

func (s *Server) openToAll() error {
	return errs.Inputf("%s lets anyone in, and %s. Give it users, or `verify: true` for certificates; "+
		"or use --nats-insecure, if you trust the whole network", s.name, whyGuarded)
}

const whyGuarded = "a worker runs whatever it is sent, and a campaign sends its code"

// Connect fails at once if there is no server, or if it is beyond loopback and not secure.
func Connect(ctx context.Context, a Address) (*Server, error) {
	guarded, err := a.guarded()
	if err != nil {
		return nil, err
	}
	return connect(ctx, a, guarded)
}

// guarded reports whether the connection must be secure, and refuses an address with which it cannot be.
func (a Address) guarded() (bool, error) {
	remote, named, err := a.exposure()
	remote = remote && !a.Insecure
	if remote && !named && a.Credentials == "" && a.Cert == "" {
		return true, errs.Inputf("%s is not on this machine's loopback, and so needs TLS and credentials: %s.\n"+
			"Give --nats-creds, --nats-cert or a user in the URL; or --nats-insecure, if you trust the whole network.", a.Public(), whyGuarded)
	}
	return remote, err
}

func connect(ctx context.Context, a Address, guarded bool) (*Server, error) {
	s := &Server{name: "the NATS server at " + a.Public(), closed: make(chan struct{})}
	options, err := s.security(a, guarded)
	if err != nil {
		return nil, err
	}
	s.conn, err = nats.Connect(a.URL, append(options, nats.Name("irsift"), nats.Timeout(10*time.Second),
		nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond), nats.PingInterval(10*time.Second),
		nats.ReconnectBufSize(-1), // what could not be sent is stale by the time it can
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				slog.Warn(fmt.Sprintf("lost %s, and waiting for it: %v", s.name, err))
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			if guarded && conn.IsConnected() && s.letsAnyoneIn(conn) { // it may be another server, or have a new configuration
				slog.Error(s.openToAll().Error())
				conn.Close()
				return
			}
			slog.Info(s.name + " is back")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn(fmt.Sprintf("%s: %v", s.name, err)) }),
		nats.ClosedHandler(func(*nats.Conn) { close(s.closed) }))...)
	switch {
	case errors.Is(err, nats.ErrSecureConnWanted):
		return nil, errs.Inputf("%s offers no TLS, and %s. Configure TLS; or use nats:// and --nats-insecure, if you trust the whole network", s.name, whyGuarded)
	case errors.Is(err, nats.ErrNoServers):
		return nil, fmt.Errorf("nothing answers at %s; start a server with `nats-server -js`", a.Public())
	case err != nil:
		return nil, fmt.Errorf("cannot connect to %s: %w", s.name, err)
	}
	if guarded && s.letsAnyoneIn(s.conn) {
		err = s.openToAll()
	} else if s.js, err = jetstream.New(s.conn); err == nil {
		if _, err = s.js.AccountInfo(ctx); err != nil {
			err = fmt.Errorf("%s gives no JetStream: %w; start it with -js, and enable JetStream for the account", s.name, err)
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) security(a Address, guarded bool) (options []nats.Option, err error) {
	if guarded {
		options = append(options, nats.Secure())
	} else {
		options = append(options, nats.IgnoreDiscoveredServers()) // they could be anywhere
	}
	if a.Cert != "" {
		config, err := s.offerCertificate(a.Cert, cmp.Or(a.Key, a.Cert))
		if err != nil {
			return nil, errs.Inputf("cannot load --nats-cert: %w", err)
		}
		options = append(options, nats.Secure(config))
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Credentials != "" {
		text, err := os.ReadFile(a.Credentials)
		user := nats.UserCredentials(a.Credentials)
		if err == nil && !bytes.Contains(text, []byte("NATS USER JWT")) {
			user, err = nats.NkeyOptionFromSeed(a.Credentials)
		}
		if err != nil {
			return nil, errs.Inputf("--nats-creds must be a .creds file or the seed of a user's NKey: %w", err)
		}
		options = append(options, user)
	}
	for _, option := range options { // here, so that a bad file is bad input
		if err := option(&nats.Options{}); err != nil {
			return nil, errs.Inputf("%w", err)
		}
	}
	return options, nil
}

// offerCertificate notes whether each handshake asks for the certificate. It reads the files each time, since they expire.
func (s *Server) offerCertificate(cert, key string) (*tls.Config, error) {
	load := func() (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(cert, key)
		return &pair, err
	}
	_, err := load()
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		VerifyConnection: func(tls.ConnectionState) error { // which comes first in a handshake
			s.askedForCertificate.Store(false)
			return nil
		},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			s.askedForCertificate.Store(true)
			return load()
		},
	}, err
}

// Close ends the connection.
func (s *Server) Close() { s.conn.Close() }

// pause waits that long, and reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// every calls do at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	for pause(ctx, interval) {
		do()
	}
}
