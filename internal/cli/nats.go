package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/cluster"
	"github.com/irsift/irsift/internal/errs"
)

// addressFlags say how to reach a NATS server. The purpose completes the help of --nats.
func addressFlags(cmd *cobra.Command, a *cluster.Address, purpose string) {
	flags := cmd.Flags()
	flags.StringVar(&a.URL, "nats", "", "`URL` of the NATS server "+purpose)
	flags.StringVar(&a.Credentials, "nats-creds", "", "`FILE` with NATS credentials, or with an NKey seed")
	flags.StringVar(&a.CA, "nats-ca", "", "`FILE` with the CA of the server's certificate (default the system's CAs)")
	flags.StringVar(&a.Cert, "nats-cert", "", "`FILE` with a client certificate")
	flags.StringVar(&a.Key, "nats-key", "", "`FILE` with the client certificate's key (default the --nats-cert file)")
	flags.BoolVar(&a.Insecure, "nats-insecure", false, "allow a non-loopback server without TLS or credentials")
}

// natsFlags are the flags with which a campaign runs on other machines.
type natsFlags struct {
	cluster.Address
	cluster.Coordinator
}

func (f *natsFlags) register(cmd *cobra.Command) {
	addressFlags(cmd, &f.Address, "whose workers do the work (default this machine does it)")
	flags := cmd.Flags()
	flags.DurationVar(&f.Wait, "nats-wait", 10*time.Minute, "how long to wait for the server, or for a suitable worker")
	flags.DurationVar(&f.Timeout, "nats-patience", 20*time.Second,
		"timeout after which a silent worker's units go to another")
}

func (f *natsFlags) check(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "nats") && f.URL == "" {
			err = errs.Inputf("--%s is given, but no server's URL; give one with --nats", flag.Name)
		}
	})
	if f.Wait <= 0 || f.Timeout < 100*time.Millisecond || f.Timeout > time.Hour {
		return errs.Inputf("--nats-wait must be positive, and --nats-patience from 100ms to 1h")
	}
	return err
}

// connect sets f.Server, which the caller must close.
func (f *natsFlags) connect(ctx context.Context) (err error) {
	f.Build, err = buildID()
	if err == nil {
		f.Server, err = cluster.Connect(ctx, f.Address)
	}
	return err
}

// buildID identifies this irsift's code, which a campaign and its workers must share. For a clean commit
// it is the version, which is the same on every architecture. Otherwise it has the executable's hash.
func buildID() (string, error) {
	if v := version(); v != "(devel)" && !strings.HasSuffix(v, "+dirty") {
		return v, nil
	}
	hash, err := cache.HashFile("/proc/self/exe")
	return fmt.Sprintf("%s (%.12s)", strings.Trim(version(), "()"), hash), err
}
