// Package cluster runs the units of campaigns on other machines, through NATS JetStream work queues.
//
// The process that runs a campaign is its coordinator. It opens a queue for each kind of machine that its
// units require, and advertises the queue to all workers. Workers reply with offers, and pull units.
//
// The design is crash-only: the server holds no essential state. After any failure, the
// coordinator discards the queue, opens another, and resends the unfinished units.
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
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
)

// An Address says how to reach a server, and who we are to it.
type Address struct {
	URL           string // or several, with commas between
	Credentials   string // the file of a user's JWT and seed, or of an NKey's seed
	CA, Cert, Key string // PEM files
	Insecure      bool   // whether a server beyond loopback may lack TLS or authentication
}

var userInfo = lazy.Regexp(`(^|,|://)[^,/]*@`)

// commaInPassword matches what reads both as two servers and as one whose password has a comma.
var commaInPassword = lazy.Regexp(`(^|,)[^,@]*,[^,/]*@`)

// Public returns the URL without its password or token.
func (a Address) Public() string { return userInfo().ReplaceAllString(a.URL, "$1") }

// exposure reports whether any of the servers is beyond loopback, and whether every URL has a user.
// It resolves no host name, since what a name resolves to can change.
func (a Address) exposure() (remote, hasUser bool, err error) {
	hasUser = true
	for text := range strings.SplitSeq(a.URL, ",") {
		u, ok := parseServerURL(text)
		if !ok || commaInPassword().MatchString(a.URL) {
			return false, false, errs.Inputf("--nats must be a URL such as nats://localhost:4222 or tls://HOST:4222, " +
				"with any punctuation in a password percent-encoded")
		}
		ip, _ := netip.ParseAddr(u.Hostname()) // a name gives the zero address
		loopback := u.Hostname() == "localhost" || ip.IsLoopback()
		remote = remote || !loopback
		hasUser = hasUser && u.User != nil
	}
	return remote, hasUser, nil
}

func parseServerURL(text string) (_ *url.URL, ok bool) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "nats://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	knownScheme := u.Scheme == "nats" || u.Scheme == "tls"
	afterHost := strings.Trim(u.Path, "/") + u.RawQuery + u.Fragment
	return u, knownScheme && u.Hostname() != "" && afterHost == ""
}

// A Server is a connection that outlasts restarts of the server.
type Server struct {
	name   string
	conn   *nats.Conn
	js     jetstream.JetStream
	closed chan struct{}
	// askedForCertificate is set if the latest TLS handshake asked for a client certificate.
	// NATS asks for one only if it verifies it.
	askedForCertificate atomic.Bool
}

// isUnauthenticated reports whether the server that is now connected asked for no credentials.
func (s *Server) isUnauthenticated(conn *nats.Conn) bool {
	return !conn.AuthRequired() && !s.askedForCertificate.Load()
}

func (s *Server) unauthenticatedError() error {
	return errs.Inputf("%s lets anyone in, and %s. Give it users, or `verify: true` for certificates; "+
		"or use --nats-insecure, if you trust the whole network", s.name, whySecure)
}

const whySecure = "a worker runs whatever it is sent, and a campaign sends its code"

// Connect fails at once if there is no server, or if it is beyond loopback and not secure.
func Connect(ctx context.Context, a Address) (*Server, error) {
	mustBeSecure, err := a.mustBeSecure()
	if err != nil {
		return nil, err
	}
	return connect(ctx, a, mustBeSecure)
}

// mustBeSecure reports whether the connection needs TLS and credentials. If so, an address without any is an error.
func (a Address) mustBeSecure() (bool, error) {
	remote, hasUser, err := a.exposure()
	if err != nil || !remote || a.Insecure {
		return false, err
	}
	if !hasUser && a.Credentials == "" && a.Cert == "" {
		return true, errs.Inputf("%s is not on this machine's loopback, and so needs TLS and credentials: %s.\n"+
			"Give --nats-creds, --nats-cert or a user in the URL; or --nats-insecure, if you trust the whole network.",
			a.Public(), whySecure)
	}
	return true, nil
}

func connect(ctx context.Context, a Address, mustBeSecure bool) (*Server, error) {
	s := &Server{name: "the NATS server at " + a.Public(), closed: make(chan struct{})}
	options, err := s.securityOptions(a, mustBeSecure)
	if err != nil {
		return nil, err
	}
	s.conn, err = nats.Connect(a.URL, append(options, s.reconnectOptions(mustBeSecure)...)...)
	switch {
	case errors.Is(err, nats.ErrSecureConnWanted):
		return nil, errs.Inputf("%s offers no TLS, and %s. Configure TLS; "+
			"or use nats:// and --nats-insecure, if you trust the whole network", s.name, whySecure)
	case errors.Is(err, nats.ErrNoServers):
		return nil, fmt.Errorf("nothing answers at %s; start a server with `nats-server -js`", a.Public())
	case err != nil:
		return nil, fmt.Errorf("cannot connect to %s: %w", s.name, err)
	}
	if mustBeSecure && s.isUnauthenticated(s.conn) {
		s.Close()
		return nil, s.unauthenticatedError()
	}
	if err := s.openJetStream(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) openJetStream(ctx context.Context) (err error) {
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	if _, err := s.js.AccountInfo(ctx); err != nil {
		const advice = "start it with -js, and enable JetStream for the account"
		return fmt.Errorf("%s gives no JetStream: %w; %s", s.name, err, advice)
	}
	return nil
}

// reconnectOptions make the client reconnect for ever, and log what happens to the connection.
func (s *Server) reconnectOptions(mustBeSecure bool) []nats.Option {
	return []nats.Option{
		nats.Name("irsift"),
		nats.Timeout(10 * time.Second),
		nats.PingInterval(10 * time.Second),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(100 * time.Millisecond),
		nats.ReconnectBufSize(-1), // what could not be sent is stale by the time it can
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				slog.Warn(fmt.Sprintf("lost %s, and waiting for it: %v", s.name, err))
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			// It may be another server now, or have a new configuration.
			if mustBeSecure && conn.IsConnected() && s.isUnauthenticated(conn) {
				slog.Error(s.unauthenticatedError().Error())
				conn.Close()
				return
			}
			slog.Info(s.name + " is back")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			slog.Warn(fmt.Sprintf("%s: %v", s.name, err))
		}),
		nats.ClosedHandler(func(*nats.Conn) { close(s.closed) }),
	}
}

func (s *Server) securityOptions(a Address, mustBeSecure bool) (options []nats.Option, err error) {
	if mustBeSecure {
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

// offerCertificate returns a TLS configuration that records whether each handshake asks for the certificate.
// It reads the files each time, since certificates expire and are replaced.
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
