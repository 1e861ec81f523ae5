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
	flags.StringVar(&a.Credentials, "nats-creds", "", "`FILE` of NATS credentials, or of an NKey's seed")
	flags.StringVar(&a.CA, "nats-ca", "", "`FILE` of the authority that signed the server's certificate (default the system's)")
	flags.StringVar(&a.Cert, "nats-cert", "", "`FILE` of a client certificate")
	flags.StringVar(&a.Key, "nats-key", "", "`FILE` of its key (default the certificate's own)")
	flags.BoolVar(&a.Insecure, "nats-insecure", false, "allow a server beyond loopback without TLS or credentials")
}

// natsFlags are those of a campaign.
type natsFlags struct {
	cluster.Address
	cluster.Coordinator
}

func (f *natsFlags) register(cmd *cobra.Command) {
	addressFlags(cmd, &f.Address, "whose workers are to do the work (default this machine does it)")
	cmd.Flags().DurationVar(&f.Wait, "nats-wait", 10*time.Minute, "how long to go without the server, or a worker that fits")
	cmd.Flags().DurationVar(&f.Patience, "nats-patience", 20*time.Second, "how long a worker may be silent before its units go to another")
}

func (f *natsFlags) check(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "nats") && f.URL == "" {
			err = errs.Inputf("--%s is given, but no server's URL; give one with --nats", flag.Name)
		}
	})
	if f.Wait <= 0 || f.Patience < 100*time.Millisecond || f.Patience > time.Hour {
		return errs.Inputf("--nats-wait must be positive, and --nats-patience from 100ms to 1h")
	}
	return err
}

// connect leaves a server that the caller must close.
func (f *natsFlags) connect(ctx context.Context) (err error) {
	f.Build, err = build()
	if err == nil {
		f.Server, err = cluster.Connect(ctx, f.Address)
	}
	return err
}

// build names the code of this irsift: by its version, which is the same on every architecture, if that is a commit's.
func build() (string, error) {
	if v := version(); v != "(devel)" && !strings.HasSuffix(v, "+dirty") {
		return v, nil
	}
	hash, err := cache.HashFile("/proc/self/exe")
	return fmt.Sprintf("%s (%.12s)", strings.Trim(version(), "()"), hash), err
}
