package synth

// The part of OpenMP's grammar that programs are made from.

import (
	"slices"
	"strings"
)

// clausesOfLeaf has those that each construct takes. A combined one takes those of any of its leaves.
var clausesOfLeaf = map[string][]string{
	"parallel":   withCopies("shared reduction default num_threads if copyin proc_bind allocate"),
	"do":         withCopies("lastprivate linear reduction schedule ordered nowait order allocate"),
	"simd":       strings.Fields("private lastprivate linear reduction safelen simdlen if nontemporal order"),
	"loop":       strings.Fields("private reduction order"),
	"sections":   withCopies("lastprivate reduction nowait allocate"),
	"single":     withCopies("copyprivate nowait allocate"),
	"scope":      strings.Fields("private reduction nowait"),
	"workshare":  {"nowait"},
	"masked":     {"filter"},
	"critical":   {"name"},
	"teams":      withCopies("shared reduction default num_teams"),
	"distribute": withCopies("lastprivate dist_schedule"),
	"task":       withCopies("shared default if final untied priority depend in_reduction allocate"),
	"taskloop": withCopies("lastprivate shared default reduction in_reduction grainsize num_tasks if final untied " +
		"nogroup priority"),
	"taskgroup": {"task_reduction"},
	"taskwait":  {"depend"},
	"unroll":    {"partial"},
	"tile":      {"sizes"},
}

func withCopies(others string) []string { return strings.Fields("private firstprivate " + others) }

// These are the directives that can start each sort of region. The simplest of a sort comes first.
var (
	teamLoops = []Kind{
		"parallel do", "parallel do simd", "parallel loop", "parallel masked taskloop", "parallel masked taskloop simd",
	}
	leagueLoops = []Kind{
		"teams distribute", "teams distribute simd", "teams distribute parallel do",
		"teams distribute parallel do simd", "teams loop",
	}
	teamBlocks    = []Kind{"parallel", "parallel sections", "parallel masked", "parallel workshare"}
	worksharing   = []Kind{"do", "do simd", "single", "sections", "scope", "workshare"}
	taskLoops     = []Kind{"taskloop", "taskloop simd"}
	serialLoops   = []Kind{Sequential, "simd", "unroll", "tile"}
	standingAlone = []Kind{"barrier", "taskwait", "flush", "taskyield"}
)

// directives has all the kinds that have a body.
var directives = slices.Concat(teamLoops, leagueLoops, teamBlocks, worksharing, taskLoops, serialLoops,
	[]Kind{"task", "taskgroup", "masked", "masked taskloop", "critical", "ordered", "section"})

// sharingClauses give a variable its data-sharing attribute.
var sharingClauses = withCopies("lastprivate linear shared reduction in_reduction task_reduction")

// listClauses are all those that take a variable.
var listClauses = slices.Concat(sharingClauses, strings.Fields("copyin copyprivate depend allocate nontemporal"))

// allowedClauses has each once.
func (s *Statement) allowedClauses() (names []string) {
	for _, leaf := range s.leaves() {
		for _, name := range clausesOfLeaf[leaf] {
			if !slices.Contains(names, name) && (name != "nowait" || !s.startsTeam()) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (s *Statement) startsTeam() bool { return s.has("parallel") || s.has("teams") }

func (s *Statement) isLoop() bool {
	return slices.Contains(serialLoops, s.Kind) || s.has("do") || s.has("loop") || s.has("taskloop") ||
		s.has("distribute")
}

// isSimple reports whether a statement is neither a construct nor a directive that stands alone.
func (s *Statement) isSimple() bool { return s.Target != nil }

// runsInOrder reports whether it is a loop that one thread runs as it is written.
func (s *Statement) runsInOrder() bool {
	return s.Kind != "simd" && slices.Contains(serialLoops, s.Kind)
}

func isReduction(c Clause) bool { return strings.HasSuffix(c.Name, "reduction") }
