package checker

import "slices"

// This file has tasks: threads that are started without waiting for them, and awaited later.

// A taskState is a thread's place in the tree of those that started each other.
type taskState struct {
	isTask     bool
	hasStarted bool // a task
	unfinished int  // of its descendants
	// The clocks of what comes after its descendants that have finished.
	afterTasks, teamSyncAfterTasks clock
}

// eachAncestor visits the threads that started a task, up to the member of the team that started the first.
func (e *explorer) eachAncestor(task int, visit func(*threadState)) {
	for t := &e.threads[task]; t.isTask; {
		t = &e.threads[t.parent]
		visit(t)
	}
}

// startTask returns the number of the new thread.
func (e *explorer) startTask(i int) int {
	creator := &e.threads[i]
	creator.hasStarted = true
	task := threadState{code: creator.next.Team[0], parent: i, team: creator.team, teamSize: creator.teamSize}
	task.isTask = true
	task.before, task.teamSync = e.clocksAfter(i)
	number := len(e.threads)
	e.addThread(task)
	e.eachAncestor(number, func(t *threadState) { t.unfinished++ })
	e.advance(number, Value{})
	return number
}

func (e *explorer) finishTask(i int) {
	before, teamSync := e.clocksAfter(i)
	e.eachAncestor(i, func(t *threadState) {
		t.unfinished--
		t.afterTasks = t.afterTasks.join(before)
		t.teamSyncAfterTasks = t.teamSyncAfterTasks.join(teamSync)
	})
}

// haveFinished reports whether an Await is over.
func (e *explorer) haveFinished(await *Action) bool {
	for _, task := range slices.Backward(await.Tasks) {
		if t := &e.threads[task]; t.state != finished || await.Descendants && t.unfinished > 0 {
			return false
		}
	}
	return true
}

func (e *explorer) await(i int) {
	t := &e.threads[i]
	for _, task := range t.next.Tasks {
		before, teamSync := e.clocksAfter(int(task))
		t.before = t.before.join(before)
		t.teamSync = t.teamSync.join(teamSync)
		if t.next.Descendants {
			t.before = t.before.join(e.threads[task].afterTasks)
			t.teamSync = t.teamSync.join(e.threads[task].teamSyncAfterTasks)
		}
	}
	e.steps += len(t.next.Tasks) * len(t.before) / operationsPerStep
}
