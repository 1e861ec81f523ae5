package cli

import (
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

var (
	// userInfo matches everything before a URL's last @, whatever punctuation the password has.
	// Without a scheme, only the form user:password@ counts.
	userInfo = lazy.Regexp(`(?s)://(.+@)|^(?:-[\w-]+=)?([^/:]+:[^/].*@)`)
	// nkeySeed matches a NATS user's private key, given in place of the file that holds it.
	nkeySeed = lazy.Regexp(`SU[A-Z2-7]{56}`)
)

// hideSecrets removes from a message the passwords of the command line. Any error may
// quote an argument, and a URL that is mistyped or out of place is quoted most often.
func hideSecrets(message string, args []string) string {
	for _, arg := range args {
		if match := userInfo().FindStringSubmatch(arg); match != nil {
			secret := match[1] + match[2]
			quoted := strconv.Quote(secret)
			escaped := quoted[1 : len(quoted)-1] // as %q prints it
			message = strings.NewReplacer(secret, "***@", escaped, "***@").Replace(message)
		}
	}
	return nkeySeed().ReplaceAllString(message, "***")
}
