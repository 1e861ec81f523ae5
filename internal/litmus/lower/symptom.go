package lower

// What two problems share if they are of one defect. It goes into findings' ids, so its wording must not change.

import (
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

var (
	// specificsOfMessage is what differs between programs: outcomes, types and numbers.
	specificsOfMessage = lazy.Regexp(`\(.*\)|\b[if]\d+\b|#?-?\b\d+\b`)
	stackFrame         = lazy.Regexp(`(?m)^ *#?\d+ +\S+ +0x[0-9a-f]+ +(?:\(anonymous namespace\)::)?([\w:~]+)`)
	// crashHandler matches the frames that every crash has.
	crashHandler = lazy.Regexp(`^llvm::sys::|report_fatal|unreachable_internal`)
)

// GeneralMessage returns the message without what differs between programs.
func (p Problem) GeneralMessage() string {
	return specificsOfMessage().ReplaceAllString(p.Message, "_")
}

// Site returns the function in which a tool crashed, or what is wrong in invalid IR, if the details say.
func (p Problem) Site() string {
	if p.Kind == InvalidIR {
		return p.Subject()
	}
	for _, frame := range stackFrame().FindAllStringSubmatch(p.Details, -1) {
		function := frame[1]
		if strings.Contains(function, "::") && !crashHandler().MatchString(function) {
			return function
		}
	}
	return ""
}
