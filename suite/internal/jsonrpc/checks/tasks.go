package checks

import (
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	tasksPage          = "basic/utilities/tasks"
	tasksExtensionPage = "https://github.com/modelcontextprotocol/ext-tasks/blob/main/specification/2026-07-28/tasks.md"
	noSuchTask         = "00000000-0000-4000-8000-000000000000"
	metaRelatedTask    = "io.modelcontextprotocol/related-task"
	// codeInvalidRequest is the other code that 2025-11-25 gives for a call that had to be a task.
	codeInvalidRequest = -32600
)

func taskChecks() []engine.Check {
	const noCancel = "the server does not declare tasks.cancel"
	inExtension := func(use taskUse) bool { return !use.inHandshake() }
	wrongly := func(c *client.Client, use taskUse, requests ...request) []mistake {
		return sendMistakes(c, use.Polls, requests...)
	}

	early := afterTask("task-early-result", taskUse.brief, "the task is too long to wait for in one request", actOnNew(client.MethodTaskResult))
	cancelled := afterTask("task-cancel", taskUse.cancellable, noCancel, actOnNew(client.MethodCancelTask))
	cancelledLate := afterTask("task-late-cancel", func(use taskUse) bool { return use.inHandshake() && use.cancellable() }, noCancel,
		func(c *client.Client, use taskUse) []*call { return one(c.CancelTask(use.Task)) })
	askedAgain := afterTask("task-final", taskUse.inHandshake, noTaskTool, func(c *client.Client, use taskUse) []acted {
		return when(use.Last().TaskEnded(), acted{use.Last(), c.AskAbout(use.Task, client.MethodGetTask)})
	})
	listed := afterTask("task-list", listsTasks, "the server does not declare tasks.list", func(c *client.Client, use taskUse) []taskListing {
		return one(taskListing{c.List(client.Tasks), c.AskAbout(use.Task, client.MethodGetTask)})
	})
	unknown := afterTask("unknown-task", func(taskUse) bool { return true }, "", func(c *client.Client, use taskUse) []mistake {
		about := func(method string) request { return c.AboutTask("unknown task", method, noSuchTask) }
		return wrongly(c, use, slices.Concat(one(about(client.MethodGetTask)),
			when(use.inHandshake(), about(client.MethodTaskResult)),
			when(use.inHandshake() && use.cancellable(), about(client.MethodCancelTask)),
			when(listsTasks(use), request{Step: "invalid cursor", Method: client.Tasks.Method, Params: object{"cursor": "mcpconform: not a cursor"}}))...)
	})
	unknownChanged := afterTask("unknown-task-change", inExtension, noTaskTool, func(c *client.Client, use taskUse) []mistake {
		return wrongly(c, use, c.AboutTask("unknown task", client.MethodUpdateTask, noSuchTask), c.AboutTask("unknown task", client.MethodCancelTask, noSuchTask))
	})
	undeclared := afterTask("task-undeclared", inExtension, noTaskTool, func(c *client.Client, use taskUse) []mistake {
		var requests []request
		for _, method := range []string{client.MethodGetTask, client.MethodUpdateTask, client.MethodCancelTask} {
			r := c.AboutTask("extension not declared", method, use.ID)
			r.Meta = nil
			requests = append(requests, r)
		}
		return wrongly(c, use, requests...)
	})
	plain := taskUses.Where(func(use taskUse) bool { return use.inHandshake() && taskSupport(use.tool) == "required" }, "no named tool runs only as a task").
		Where(func(use taskUse) bool { return !use.refused() }, noTaskTool).
		Probes("task-required", engine.Tools, func(s *engine.Step, use taskUse) []mistake {
			return sendMistakes(use.Created.Conversation.For(s), one(use.Created), use.request)
		})
	forced := afterTask("task-forbidden", taskUse.inHandshake, noTaskTool, func(c *client.Client, _ taskUse) []mistake {
		c.NotApplicable("every named tool that works may run as a task")
		for _, use := range toolUses.Results(c.Step) {
			if support := taskSupport(use.tool); (support == "" || support == "forbidden") && use.call.Succeeded() {
				return sendMistakes(c, one(use.call), c.AsTask(use.request))
			}
		}
		return nil
	})
	both := func(method string) engine.About {
		return engine.About{Endpoint: method, Page: tasksPage, From: november2025}
	}
	core := func(method, section string) engine.About {
		return engine.About{Endpoint: method, Page: tasksPage + "#" + section, From: november2025, Until: november2025}
	}
	extension := func(method string) engine.About {
		return engine.About{Endpoint: method, Page: tasksPage, From: firstStateless}
	}

	return []engine.Check{
		bestTasks.Must("context.tasks.created", "A call that is taken as a task gets one, with an id, a status, two timestamps and a ttl.",
			"The server MUST return the task, and clients reject one of another shape.", judgeCreated).With(both(client.MethodCallTool)),
		bestTasks.Must("context.tasks.get", "tasks/get gives the task that was created and, in the extension, the result, error or requests that its status promises.",
			"A task MUST be there once it is announced, until its ttl has passed. In the extension only a JSON-RPC error makes it failed.",
			judgePolls).With(both(client.MethodGetTask)),
		bestTasks.Must("context.tasks.result", "A completed task gives a tool's result, which fits any outputSchema. From tasks/result it names the task in its _meta.",
			"It MUST be what the call would have returned, and in 2025-11-25 MUST say whose it is.", judgeTaskResult).With(both(client.MethodTaskResult)),
		bestTasks.Must("context.tasks.update", "Giving a task the input that it asked for gets an empty result.", "The server MUST acknowledge it so.",
			func(g *engine.G, use taskUse) {
				g.NotApplicable("no task asked for input")
				g.Each(use.Updates, func(c *call) { expectTask(g, c, haveResult("acknowledgment")) })
			}).With(extension(client.MethodUpdateTask)),
		early.Must("context.tasks.result-waits", "tasks/result is not answered until the task has ended.",
			"It MUST block, since a client may wait there and not poll.", judgeEarlyResult).With(core(client.MethodTaskResult, "result-retrieval")),
		askedAgain.Must("context.tasks.final", "A task that has ended keeps its status, also once its result has been fetched.",
			"It MUST NOT leave a final status, and may be deleted only when cancelled or when its ttl has passed.",
			func(g *engine.G, a acted) { expectStatus(g, a.poll, a.action.TaskStatus()) }).With(core(client.MethodGetTask, "task-status-lifecycle")),
		listed.Must("context.tasks.list", "tasks/list has each task that tasks/get finds.",
			"A task MUST be in both, or a client that comes back cannot find its work.", judgeTaskList).With(core(client.Tasks.Method, "task-listing")),
		cancelled.Must("context.tasks.cancel", "Cancelling a task that is at work leaves it cancelled or, in the extension, gets an empty result.",
			"In 2025-11-25 it MUST be cancelled before the response, and stay so. The extension demands only the acknowledgment.",
			judgeCancel).With(both(client.MethodCancelTask)),
		cancelledLate.Must("context.tasks.cancel-ended", "Cancelling a task that has ended gets the error -32602.", "The server MUST reject it with this code.",
			expect(haveError(client.CodeInvalidParams))).With(core(client.MethodCancelTask, "task-cancellation")),
		unknown.Must("context.tasks.unknown", "A task or a cursor that does not exist gets the error -32602; in the extension, from tasks/get.",
			"The server MUST return this code, on which a client stops polling.", refused(haveError(client.CodeInvalidParams))).With(both(client.MethodGetTask)),
		unknownChanged.Should("context.tasks.unknown-change", "In the extension, updating or cancelling a task that does not exist gets the error -32602.",
			"For these two methods it is a SHOULD.", refused(haveError(client.CodeInvalidParams))).With(extension(client.MethodCancelTask)),
		undeclared.Must("context.tasks.negotiated", "A request about a task gets the error -32021 unless it declares the extension.",
			"The server MUST return this code, whatever the client declared before.",
			refused(haveError(client.CodeMissingCapability))).With(extension(client.MethodGetTask)),
		plain.Must("context.tasks.required", "A plain call of a tool that runs only as a task gets the error -32601 or -32600.",
			"The server MUST return -32601, and not a result with isError. The same page also allows -32600.",
			refused(haveError(client.CodeMethodNotFound, codeInvalidRequest))).With(core(client.MethodCallTool, "tool-level-negotiation")),
		forced.Should("context.tasks.forbidden", "A call as a task of a tool that does not support it gets the error -32601.",
			"The server SHOULD return this code.", refused(haveError(client.CodeMethodNotFound))).With(core(client.MethodCallTool, "tool-level-negotiation")),
	}
}

func judgeCreated(g *engine.G, use taskUse) {
	c, pointer := use.Created, "/result"
	if use.inHandshake() {
		pointer += "/task"
	}
	if g.Require(c); use.refused() {
		g.NotRun("the tool " + Show(use.tool.Name) + " began no task: it gave " + failure(c))
		return
	}
	g.Expect(c).To(And(HaveJSON(pointer, BePresent("a task")), fit(c, pointer, c.TaskState(), "task")))
}

// lost reports whether an error says that there is no such task or method. Any other may be a passing trouble.
func lost(c *call) bool { return c.Code() == client.CodeInvalidParams || c.MethodMissing() }

// expectTask leaves the check not run for a passing trouble.
func expectTask(g *engine.G, c *call, m Matcher) {
	if c.Usable() && c.Failed() && !lost(c) {
		g.NotRun(c.Ask.Method + " got " + c.Outcome())
	} else {
		g.Expect(c).To(And(respond("a result", hasResult), m))
	}
}

// expectStatus allows for a cancelled task being deleted at once.
func expectStatus(g *engine.G, poll *call, status string) {
	if status != "cancelled" || poll.Code() != client.CodeInvalidParams {
		expectTask(g, poll, HaveJSON("/result/status", status))
	}
}

func judgePolls(g *engine.G, use taskUse) {
	if use.ID == "" {
		g.BlockedBy(use.Created)
	}
	for _, task := range use.tasks {
		g.Each(task.Polls, func(poll *call) {
			expectTask(g, poll, And(haveResult("getTaskResult"), HaveJSON("/result/taskId", task.ID)))
		})
	}
}

func judgeTaskResult(g *engine.G, use taskUse) {
	switch c := use.Outcome; {
	case use.ID == "":
		g.BlockedBy(use.Created)
	case c.Failed() && use.Last().TaskStatus() != "completed":
		g.NotRun("the task of " + Show(use.tool.Name) + " did not complete: it gave " + c.Outcome())
	default:
		if use.inHandshake() {
			expectTask(g, c, HaveJSON(jsonvalue.Pointer("result", "_meta", metaRelatedTask, "taskId"), use.ID))
		}
		if expectFinalResults(g, one(c), "callToolResult"); c != use.call && c.Succeeded() {
			judgeStructured(g, toolUse{tool: use.tool, call: c})
		}
	}
}

func judgeEarlyResult(g *engine.G, a acted) {
	if g.Require(a.action, a.poll); a.poll.TaskStatus() == "" {
		g.BlockedBy(a.poll)
		return
	}
	g.Expect(a.action).To(respond("no response while the task is "+a.poll.TaskStatus(), func(c *call) bool { return !c.Answered() || a.poll.TaskEnded() }))
}

func judgeCancel(g *engine.G, a acted) {
	switch g.Require(a.action, a.poll); {
	case a.action.Failed() && !a.action.MethodMissing() && a.poll.TaskEnded():
		g.NotApplicable("the task ended before it could be cancelled")
	case a.action.Conversation.Stateless():
		expectTask(g, a.action, haveResult("acknowledgment"))
	default:
		if expectTask(g, a.action, And(haveResult("task"), HaveJSON("/result/status", "cancelled"))); a.action.TaskStatus() == "cancelled" {
			expectStatus(g, a.poll, "cancelled")
		}
	}
}

// taskListing is the list of tasks, and a poll after it that shows that one of them had not gone.
type taskListing struct {
	*client.Listing
	poll *call
}

func listsTasks(use taskUse) bool {
	return use.inHandshake() && client.ObjectAt(use.Created.Conversation.Capabilities, "tasks", "list") != nil
}

func judgeTaskList(g *engine.G, l taskListing) {
	g.Each(l.Pages, func(page *call) { expectTask(g, page, beAPageOf(client.Tasks)) })
	last, id := l.Pages[len(l.Pages)-1], engine.Text(l.poll.Result(), "taskId")
	switch {
	case last.Failed():
	case id == "":
		g.BlockedBy(l.poll)
	case l.Cut && !slices.Contains(l.Names, id):
		g.NotRun("tasks/list had not ended where the suite stops")
	default:
		g.Expect(last).To(Have("/result/tasks", Words("no such task on any page"), Provided(slices.Contains(l.Names, id), "the task "+Show(id))))
	}
}
