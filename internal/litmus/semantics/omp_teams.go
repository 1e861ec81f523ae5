package semantics

import (
	"cmp"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has omp.teams and omp.distribute, on the host.

func init() {
	define("omp.teams", (*compiler).teams)
	define("omp.distribute", (*compiler).distributeLoop)
	defineRoutine("omp_get_team_num", 0, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return number(t.league.team) })
	})
	defineRoutine("omp_get_num_teams", 0, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return number(t.league.size()) })
	})
}

// A league is the teams that an omp.teams starts, as the threads of one of them see it.
type league struct {
	team        uint64
	teams       uint64 // zero outside omp.teams
	threadLimit uint64 // zero for none
}

func (l league) size() uint64 { return max(1, l.teams) }

func (c *compiler) teams(op *mlir.Op) {
	clauses := c.clausesOf(op)
	size := c.leagueSize(clauses)
	limit := c.positive(clauses.threadLimit, "thread_limit")
	c.spawnWith(clauses, size, func(own register, args []register) {
		c.emit(func(t *thread) {
			t.league = league{team: t.get(own).Bits, teams: t.get(size).Bits, threadLimit: t.get(limit).Bits}
			t.runtime.region = &region{host: t.host()} // which is no level of parallelism
			t.member = member{team: t.id, size: 1, nested: true}
			t.taskContext = taskContext{alone: true}
		})
		c.region(op.Regions[0], args, nil)
	})
}

// leagueSize chooses any number of teams within the clause's bounds. Without those, it tries the sizes of a team.
func (c *compiler) leagueSize(of clauses) register {
	most := c.positive(of.mostTeams, "num_teams")
	fewest := c.positive(cmp.Or(of.fewestTeams, of.mostTeams), "num_teams")
	isActive := c.condition(of.condition, true)
	choice := c.choose(func(t *thread) int {
		switch {
		case t.branchOn(isActive) == 0:
			return 1
		case of.mostTeams == nil:
			c.DependsOnTeam = true
			return len(c.Teams)
		case t.get(fewest).Bits > t.get(most).Bits:
			undefined("the lower bound of num_teams is above the upper one")
		}
		return int(min(t.get(most).Bits-t.get(fewest).Bits, maxTeam)) + 1
	})
	return c.compute(func(t *thread) value {
		switch {
		case t.get(isActive).Bits == 0:
			return number(1)
		case of.mostTeams == nil:
			return number(uint64(c.Teams[t.get(choice).Bits]))
		}
		return number(t.get(fewest).Bits + t.get(choice).Bits)
	})
}

func (c *compiler) distributeLoop(op *mlir.Op) {
	clauses := c.clausesOf(op)
	if clauses.barrier {
		unsupported("omp.distribute with private_barrier is not supported, since teams cannot wait for each other")
	}
	loop := c.associatedLoop(op)
	share := c.distribute
	// Under "distribute parallel do", a team's threads must agree on its iterations, so none can be left to choice.
	if clauses.chunk != nil || wrappedOp(op).Name == "omp.wsloop" {
		loop = c.dealtToTeam(loop, c.positive(clauses.chunk, "a schedule's chunk size"))
		share = c.inSequence
	} else {
		c.emit(func(t *thread) {
			if t.league.teams == 0 && t.nested {
				undefined("omp.distribute is in a parallel region, and not in omp.teams")
			}
		})
	}
	c.withCopies(clauses, nil, noRegister, func(args []register) { c.wrapped(op, args, loop, share) })
}

// dealtToTeam deals chunks of that size out to the teams in turn, and keeps the iterations of this one.
// A size of zero stands for one chunk for each team, as nearly equal as can be.
func (c *compiler) dealtToTeam(loop associatedLoop, chunk register) associatedLoop {
	total := loop.total
	// before returns how many iterations fall to the teams with lower numbers.
	before := func(t *thread, team uint64) uint64 {
		size := max(1, t.get(chunk).Bits)
		round := size * t.league.size()
		return t.get(total).Bits/round*size*team + min(t.get(total).Bits%round, size*team)
	}
	loop.count = c.compute(func(t *thread) value {
		return number(before(t, t.league.team+1) - before(t, t.league.team))
	})
	loop.logical = func(piece register) register {
		return c.compute(func(t *thread) value {
			i := t.get(piece).Bits
			size := t.get(chunk).Bits
			if size == 0 {
				return number(before(t, t.league.team) + i)
			}
			return number((i/size*t.league.size()+t.league.team)*size + i%size)
		})
	}
	return loop
}
