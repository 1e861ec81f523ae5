package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nkeys"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
)

// Nothing here is dialled.
func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"nats://localhost:4222":                   "loopback",
		"127.0.0.2":                               "loopback",
		"nats://me:secret@[::1]:1, localhost":     "loopback",
		"nats://localhost.invalid":                "rejected",
		"nats://0.0.0.0":                          "rejected",
		"localhost,tls://me:secret@nats.invalid":  "rejected",
		"nats://localhost:secret@nats.invalid":    "secure",
		"secret@a.invalid,tls://secret@b.invalid": "secure",
		"http://localhost":                        "bad",
		"nats://me:sec/ret@localhost":             "bad",
		"nats://me:1,secret@nats.invalid":         "bad",
		"localhost,":                              "bad",
	} {
		a := Address{URL: text}
		got := "loopback"
		mustBeSecure, err := a.mustBeSecure()
		switch {
		case mustBeSecure && errs.IsInput(err):
			got = "rejected"
		case err != nil:
			got = "bad"
		case mustBeSecure:
			got = "secure"
		}
		mustBeSecure, err = Address{URL: text, Insecure: true}.mustBeSecure()
		if mustBeSecure || (err != nil) != (got == "bad") {
			t.Errorf("--nats-insecure does not lift the guard from %s", text)
		}
		if got != want || strings.Contains(a.Public(), "secret") {
			t.Errorf("%s is %s, want %s, and is shown as %s", text, got, want, a.Public())
		}
	}
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "a file")
	must.OK(t, os.WriteFile(path, content, 0o600))
	return path
}

// certify returns the files of a certificate for loopback, which is its own authority, and of its key.
func certify(t *testing.T) (cert, key string) {
	public, private, err := ed25519.GenerateKey(nil)
	must.OK(t, err)
	template := &x509.Certificate{
		NotAfter:              time.Now().Add(time.Hour),
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(private)
	must.OK(t, errors.Join(certErr, keyErr))
	cert = write(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}))
	key = write(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
	return cert, key
}

func newUser(t *testing.T) (public, seedFile string) {
	user, err := nkeys.CreateUser()
	must.OK(t, err)
	public, publicErr := user.PublicKey()
	seed, seedErr := user.Seed()
	must.OK(t, errors.Join(publicErr, seedErr))
	return public, write(t, append(seed, "\r\n"...))
}

// The servers are on loopback, and are held to the rules for those beyond.
func TestSecureConnections(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	public, seed := newUser(t)
	_, stranger := newUser(t)
	manual, err := os.ReadFile("../../docs/cluster.md")
	must.OK(t, err)
	shown := string(regexp.MustCompile("(?s)```conf\n(.*?)```").FindSubmatch(manual)[1])
	secure := strings.NewReplacer(
		"/etc/nats/cert.pem", cert,
		"/etc/nats/key.pem", key,
		"PUBLIC_NKEY", public,
		`store_dir: "/var/lib/nats"`, "",
	).Replace(shown)
	tls := fmt.Sprintf("jetstream {}\ntls {cert_file: %q, key_file: %q, ca_file: %[1]q", cert, key)
	const user = "\nauthorization {user: me, password: secret}"
	const password = "jetstream {}" + user
	noJetStream := strings.TrimPrefix(tls, "jetstream {}") + ", verify: true}"

	for name, test := range map[string]struct {
		config, user string
		Address
		says string
	}{
		"the manual's":        {secure, "", Address{Credentials: seed, CA: cert}, ""},
		"password":            {tls + "}" + user, "me:secret@", Address{CA: cert}, ""},
		"client certificate":  {tls + ", verify: true}", "", Address{CA: cert, Cert: cert, Key: key}, ""},
		"a stranger":          {secure, "", Address{Credentials: stranger, CA: cert}, "Authorization Violation"},
		"unknown authority":   {secure, "", Address{Credentials: seed}, "unknown authority"},
		"no TLS":              {password, "me:secret@", Address{}, "offers no TLS"},
		"open to all":         {tls + "}", "me:secret@", Address{CA: cert}, "lets anyone in"},
		"unasked certificate": {tls + "}", "", Address{CA: cert, Cert: cert, Key: key}, "lets anyone in"},
		"no JetStream":        {noJetStream, "", Address{CA: cert, Cert: cert, Key: key}, "start it with -js"},
		"no seed":             {secure, "", Address{Credentials: cert}, "--nats-creds must be"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &testCluster{Server: clustertest.Start(t, test.config), t: t, demand: campaign.Demand{Prebuilt: true}}
			test.URL = strings.Replace(s.URL, "//", "//"+test.user, 1)
			server, err := connect(t.Context(), test.Address, true)
			if test.says != "" {
				wantError(t, err, test.says)
				if strings.Contains(fmt.Sprint(err), "secret") {
					t.Errorf("the password is in %v", err)
				}
				return
			}
			must.OK(t, err)
			t.Cleanup(server.Close)
			s.address = test.Address
			s.Coordinator = Coordinator{Server: server, Build: "v1", Timeout: time.Second, Wait: time.Minute}
			clusters.Store(t.Name(), s)
			s.startWorker(Worker{})
			must.OK(t, s.squares(t.Context(), s.open(nil), 0, 3))
		})
	}
}

func TestServerThatComesBackOpenIsLeft(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	config := fmt.Sprintf("jetstream {}\ntls {cert_file: %q, key_file: %q, ca_file: %[1]q, verify: %%t}", cert, key)
	process := clustertest.Start(t, fmt.Sprintf(config, true))
	server, err := connect(t.Context(), Address{URL: process.URL, CA: cert, Cert: cert, Key: key}, true)
	must.OK(t, err)
	defer server.Close()
	process.Kill()
	process.Configure(fmt.Sprintf(config, false))
	process.Revive()
	select {
	case <-server.closed:
	case <-time.After(time.Minute):
		t.Error("the connection is still open")
	}
}
