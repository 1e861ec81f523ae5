package generate

import "fmt"

// This file writes tasks.

// taskClauses returns some of those that say when a task may run.
func (g *generator) taskClauses() string {
	condition := g.sometimes(5, " if("+g.hoisted(i1, g.literal(i1))+")")
	final := g.sometimes(6, " final("+g.hoisted(i1, "1")+")")
	return condition + final + g.sometimes(6, " untied")
}

// waitingForTasks writes the body, and a wait for the tasks that it makes.
func (g *generator) waitingForTasks(body func()) {
	if g.oneIn(2) {
		g.construct("omp.taskgroup", body)
	} else {
		body()
		g.line("omp.taskwait")
	}
}

// tasks writes some that are independent, and the wait for them.
func (g *generator) tasks(s scope) {
	s.depth++
	s.own = nil
	if g.llvm >= 22 && g.oneIn(3) { // the first to translate it
		g.taskLoop(s)
		return
	}
	g.waitingForTasks(func() {
		for range pick(g, 1, 2) {
			inner := s
			header := "omp.task" + g.taskClauses() + g.dataClauses(&inner, !g.isLLVM19(), false).String()
			g.construct(header, func() { g.work(inner) })
		}
	})
}

func (g *generator) taskLoop(s scope) {
	n := g.nest()
	size := g.hoisted(i32, pick(g, "1", "2", "5"))
	header := "omp.taskloop" + pick(g, "", " grainsize("+size+" : i32)", " num_tasks("+size+" : i32)")
	header += g.taskClauses()
	nogroup := g.sometimes(4, " nogroup")
	header += nogroup + g.dataClauses(&s, true, false).String()
	g.wrap([]wrapper{{header: header}}, func() { g.loopNest(n, s, g.work) })
	if nogroup != "" {
		g.line("omp.taskwait")
	}
}

// taskGraph tests depend clauses. Its tasks use plain variables, so any that run out of order race.
func (g *generator) taskGraph() {
	variables := make([]cell, pick(g, 1, 2, 2, 3))
	for i := range variables {
		variables[i] = g.observedCell(i64, g.smallLiteral())
	}
	some := func() {
		for range pick(g, 1, 2, 2, 3) {
			g.dependentTask(variables)
		}
	}
	creator := func() {
		if g.oneIn(3) {
			g.waitingForTasks(some)
			g.scramble(pick(g, variables...), g.hoisted(i64, g.smallLiteral()))
		}
		some()
	}
	team := "omp.parallel" + g.sometimes(2, " num_threads("+g.hoisted(i32, pick(g, "1", "2"))+" : i32)")
	g.construct(team, func() { g.construct(pick(g, "omp.single", "omp.single nowait", "omp.master"), creator) })
}

// scramble mixes a value into a variable, so that the order of several such shows.
func (g *generator) scramble(variable cell, value string) {
	tripled := g.arith("muli", i64)(g.load(variable), g.hoisted(i64, "3"))
	g.store(variable, g.arith("addi", i64)(tripled, value))
}

// dependentTask writes one that uses some of the variables, each as its kind of dependence allows.
func (g *generator) dependentTask(variables []cell) {
	kinds := []string{"in", "in", "out", "inout", "inout"}
	if !g.isLLVM19() {
		kinds = append(kinds, "mutexinoutset", "inoutset")
	}
	amount := g.hoisted(i64, g.smallLiteral())
	var items []string
	var uses []func()
	for _, i := range g.Perm(len(variables))[:1+g.IntN(len(variables))] {
		variable := variables[i]
		kind := pick(g, kinds...)
		items = append(items, fmt.Sprintf("taskdepend%s -> %s : !llvm.ptr", kind, variable.address))
		uses = append(uses, func() {
			switch kind {
			case "in":
				g.store(g.observedCell(i64, "0"), g.load(variable))
			case "out":
				g.store(variable, amount)
			case "inoutset": // such tasks may run at once
				g.update("", variable, g.adding(i64, amount))
			default:
				g.scramble(variable, amount)
			}
		})
	}
	g.construct("omp.task depend("+list(items)+")"+g.taskClauses(), func() {
		for _, use := range uses {
			use()
		}
	})
}
