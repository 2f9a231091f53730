package checks

import (
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	noTaskTool = "no named tool ran as a task in a revision that has this rule"
	// briefTask is how long a task may take for the suite to wait for its result in one request.
	briefTask = 5 * time.Second
)

func taskSupport(tool client.Item) string { return engine.Text(tool.Value, "execution", "taskSupport") }

// callTool calls the tool, as a task if it runs in no other way, and returns the call that has the tool's answer.
func callTool(c *client.Client, use *toolUse, r request) *call {
	able := c.Sends(2) && c.RunsTasks()
	if !able || c.Stateless() || taskSupport(use.tool) != "required" {
		plain := c.Send(r)
		if !able || !plain.Answer().Has("error", "data", "requiredCapabilities", "extensions", client.TasksExtension) {
			return plain
		}
	}
	task := c.RunTask(r)
	use.tasks = append(use.tasks, task)
	return task.Outcome
}

// taskUse is a named tool's task with the user's input. Its toolUse has every task of the tool.
type taskUse struct {
	toolUse
	*client.Task
}

func (use toolUse) hasUsersInput(t *client.Task) bool { return t.Created.Ask.Step == use.request.Step }

// ownTask is empty unless that call was a task, which a stateless server decides for itself.
func (use toolUse) ownTask() []taskUse {
	for _, t := range keep(use.tasks, use.hasUsersInput) {
		return when(!t.Created.Conversation.Stateless() || t.Created.Result()["resultType"] == client.ResultTask, taskUse{use, t})
	}
	return nil
}

var (
	// whereTasksRun keeps what stands in the way of tool calls from a server that has no tasks.
	whereTasksRun = newestTools.Where(func(l *client.Listing) bool { return l.Conversation.RunsTasks() }, "the server declares no tasks").
			Probes("tasks", engine.Tools, func(s *engine.Step, l *client.Listing) []toolUse {
			if len(l.Conversation.Server.Plan.Tools) == 0 {
				explainUncalled(s, l)
			}
			return toolUses.Results(s)
		}).In(phaseTasks)

	taskUses = whereTasksRun.Probes("tasks", engine.Tools, func(s *engine.Step, use toolUse) []taskUse {
		s.NotApplicable(noTaskTool)
		c := use.call.Conversation.For(s)
		if !c.Stateless() && taskSupport(use.tool) != "required" && taskSupport(use.tool) != "optional" {
			return nil
		}
		if !slices.ContainsFunc(use.tasks, use.hasUsersInput) {
			use.tasks = append(slices.Clip(use.tasks), c.RunTask(use.request))
		}
		return use.ownTask()
	}).In(phaseTasks)

	// bestTasks is to taskUses what bestUses is to toolUses.
	bestTasks = engine.Merge(taskUses.Select(func(s *engine.Step, bare taskUse) []taskUse {
		better := capableUseOf(s, bare.call.Conversation, bare.tool.Name)
		return when(len(better) == 0 || !better[0].call.Succeeded(), bare)
	}), capableUses.Select(func(_ *engine.Step, use toolUse) []taskUse {
		return keep(use.ownTask(), func(use taskUse) bool { return use.call.Succeeded() })
	}))

	// endedTasks has one for each conversation, since what follows is about the server and not the tool.
	endedTasks = tools.listed.Select(func(s *engine.Step, _ *client.Listing) []taskUse {
		uses := taskUses.Results(s)
		if i := slices.IndexFunc(uses, func(use taskUse) bool { return use.ID != "" && use.Outcome.Answered() }); i >= 0 {
			return uses[i : i+1]
		}
		// A call that was turned down is for context.tasks.created, since the capable client may get further.
		for _, use := range keep(uses, func(use taskUse) bool { return !use.refused() }) {
			s.BlockedBy(use.Last())
		}
		return nil
	}).In(phaseTasks)
)

// afterTask is a probe that goes on from a task that ended, where the server is as wanted.
func afterTask[T any](name string, wanted func(taskUse) bool, otherwise string, do func(*client.Client, taskUse) []T) engine.Probe[T] {
	return endedTasks.Where(wanted, otherwise).Probes(name, engine.Tools, func(s *engine.Step, use taskUse) []T {
		return do(use.Created.Conversation.For(s), use)
	}).Beside(taskUses)
}

// acted is a method sent for a task, and the poll after it.
type acted struct{ action, poll *call }

func (a acted) Revision() string { return a.action.Revision() }

// actOnNew calls the tool again, and sends the method without waiting for the task.
func actOnNew(method string) func(*client.Client, taskUse) []acted {
	return func(c *client.Client, use taskUse) []acted {
		task := c.StartTask(use.request)
		switch {
		case task.ID != "":
			return one(acted{c.AskAbout(task, method), c.AskAbout(task, client.MethodGetTask)})
		case c.Stateless() && task.Created.Succeeded():
			c.NotApplicable("the server did not run the call as a task again")
		default:
			c.NotRun("a second call of " + Show(use.tool.Name) + " began no task: it got " + task.Created.Outcome())
		}
		return nil
	}
}

func (use taskUse) Revision() string { return use.Created.Revision() }

func (use taskUse) refused() bool {
	return use.Created.Failed() || use.Created.Result()["isError"] == true
}

func (use taskUse) cancellable() bool { return use.Created.Conversation.CancelsTasks() }

func (use taskUse) inHandshake() bool { return !use.Created.Conversation.Stateless() }

func (use taskUse) brief() bool {
	return use.inHandshake() && use.Outcome.StartMS+use.Outcome.DurationMS-use.Created.StartMS <= float64(briefTask.Milliseconds())
}
