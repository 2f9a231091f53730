package jsonrpc

import (
	"encoding/json"
	"sync/atomic"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func taskFaults() []Fault {
	optional, required := serveTasks("optional"), serveTasks("required")
	// but is a server with tasks that departs from the right one for some requests.
	but := func(server Action, when Condition, do Action) Action { return Around(OnlyIf(when, do), server) }
	inStatus := func(status string, rewritings ...Rewriting) Action {
		return onResponse(func(a *Answer, _ *Call) bool { return response(a, "result", "status") == status }, rewritings...)
	}
	asTask, plainCall := AllOf(callTool, offersTask, forTaskTool), AllOf(callTool, Not(offersTask), forTaskTool, withTasks)
	oldGet, newGet := AllOf(getTask, handshake), AllOf(getTask, stateless)
	oldCancel, newCancel := AllOf(cancelTask, handshake), AllOf(cancelTask, stateless)
	unknownTask := func(rewrite Rewriting) Action { return onErrorSaying("No such task", rewrite) }
	// afterResult acts on the tasks whose result has been fetched.
	afterResult := func(do Action) Action {
		fetched := func(c *Call) *atomic.Int64 { return c.Counter("rpc-fetched " + As[string](param(c, "taskId"))) }
		return Around(Either(taskResult, First(func(c *Call) { fetched(c).Add(1) }),
			OnlyIf(func(c *Call) bool { return getTask(c) && fetched(c).Load() > 0 }, do)), optional)
	}
	// confirming keeps a stateless task waiting until its client has answered a form.
	updated := func(c *Call) *atomic.Int64 { return c.Counter("rpc-updated " + As[string](param(c, "taskId"))) }
	waiting := func(c *Call) bool { return newGet(c) && updated(c).Load() == 0 }
	confirming := but(required, stateless, Around(OnlyIf(updateTask, First(func(c *Call) { updated(c).Add(1) })), Around(
		OnlyIf(waiting, edit(Remove("result"), Set("status", "input_required"), Set("inputRequests", Object{"sure": json.RawMessage(confirmation)}))),
		OnlyIf(AllOf(asTask, lacks("_meta", wire.MetaPrefix+"clientCapabilities", "elicitation")), onResult(needs(Object{"elicitation": Object{}}))))))
	unpolled := func(c *Call) bool {
		stored, _ := c.Memory.Load(taskKey(As[string](param(c, "taskId"))))
		t, found := stored.(*task)
		if !found {
			return false
		}
		t.Lock()
		defer t.Unlock()
		return !t.polled
	}

	return []Fault{
		Legal("tasks", "The calculator may run as a task, in 2025-11-25 and by the extension. A task ends on its second poll.", Always, optional),
		Legal("tasks-required", "The calculator runs only as a task.", Always, required),
		Legal("task-asks-to-confirm", "The calculator runs only as a task, which in a stateless revision waits for a form.", Always, confirming),
		Legal("tasks-unlimited", "A task's `ttl` is null, and it has no `pollInterval`.", Always, but(optional, oldGet, edit(Set("ttl", nil), Remove("pollInterval")))),
		Legal("tasks-bare", "Tasks can be neither listed nor cancelled after a handshake.", Always, but(optional, handshake,
			Either(to("tasks/list", "tasks/cancel"), respond(noSuchMethod), OnlyIf(initialize, edit(Remove("capabilities/tasks/list"), Remove("capabilities/tasks/cancel")))))),
		Legal("cancelled-task-deleted", "A task is deleted as soon as it is cancelled.", Always, but(optional, getTask, inStatus("cancelled", noSuchTask))),
		Legal("task-required-invalid-request", "A plain call of a tool that runs only as a task gets -32600.",
			Always, but(required, plainCall, onError(withCode(wire.InvalidRequest), wire.MethodNotFound))),
		Must("task-unwrapped", "tasks.created", "After a handshake, a new task is the result itself, not its `task`.",
			Always, but(optional, AllOf(asTask, handshake), onResult(with(At("result", func(result any) any { return Field(result, "task") }))))),
		Must("task-epoch-time", "tasks.created", "A new stateless task's `createdAt` is a number.",
			Always, but(optional, AllOf(asTask, stateless), edit(Set("createdAt", 1767225600)))),
		Must("task-lost", "tasks.get", "A task that was announced is not found, as when another replica holds it.",
			Always, but(required, getTask, onResult(noSuchTask))),
		Must("task-without-ttl", "tasks.get", "`tasks/get` leaves out `ttl`.", Always, but(optional, oldGet, edit(Remove("ttl")))),
		Must("task-without-result", "tasks.get", "A completed stateless task has no `result`.", Always, but(optional, newGet, edit(Remove("result")))),
		Must("task-fails-on-tool-error", "tasks.get", "A stateless task whose result has `isError` is `failed`.", Always, but(required, newGet,
			onResponse(func(a *Answer, _ *Call) bool { return response(a, "result", "result", "isError") == true }, with(Set("result/status", "failed"))))),
		Must("task-content-as-string", "tools.call", "The tool runs only as a task, and its stateless result's `content` is a string.",
			Always, but(required, newGet, inStatus("completed", with(Set("result/result/content", "done"))))),
		Must("task-result-unrelated", "tasks.result", "`tasks/result` does not name its task.", Always, but(optional, taskResult, edit(Remove("_meta")))),
		Must("task-result-unstructured", "tasks.result", "A stateless task's result lacks the `structuredContent` that a plain call has.",
			Always, but(optional, newGet, edit(Remove("result/structuredContent")))),
		Must("task-update-not-empty", "tasks.update", "`tasks/update` gives a status.", Always, but(confirming, updateTask, edit(Set("status", "working")))),
		Must("task-result-not-ready", "tasks.result-waits", "`tasks/result` gets an error until the task has been polled.",
			Always, but(optional, AllOf(taskResult, unpolled), respond(refusal(wire.InternalError, "Not ready")))),
		Must("task-forgotten", "tasks.final", "A task is deleted once its result has been fetched.", Always, afterResult(onResult(noSuchTask))),
		Must("tasks-unlisted", "tasks.list", "`tasks/list` is always empty.", Always, but(optional, listTasks, edit(Set("tasks", []any{})))),
		Must("cancelled-task-completes", "tasks.cancel", "After a handshake, a cancelled task goes on to complete.",
			Always, but(optional, oldGet, inStatus("cancelled", with(Set("result/status", "completed"))))),
		Must("task-cancel-not-empty", "tasks.cancel", "A stateless `tasks/cancel` gives a status, as in 2025-11-25.",
			Always, but(optional, newCancel, edit(Set("status", "cancelled")))),
		Must("ended-task-cancelled", "tasks.cancel-ended", "Cancelling a task that has ended succeeds.",
			Always, but(optional, oldCancel, onErrorSaying("has ended", withResult(`{}`)))),
		Must("unknown-task-internal-error", "tasks.unknown", "`tasks/get` for an unknown task gets -32603.",
			Always, but(optional, getTask, unknownTask(refusal(wire.InternalError, "No such task")))),
		Should("unknown-task-cancelled", "tasks.unknown-change", "A stateless `tasks/cancel` for an unknown task succeeds.",
			Always, but(optional, newCancel, unknownTask(withTaskResult(Object{})))),
		Must("tasks-for-anyone", "tasks.negotiated", "`tasks/get` is served to a client that does not declare the extension.",
			Always, but(optional, newGet, sendMeta("clientCapabilities", Object{"extensions": Object{tasksExtension: Object{}}}))),
		Must("task-required-as-result", "tasks.required", "A plain call of a tool that runs only as a task gets a result with `isError`.",
			Always, but(required, plainCall, onError(withResult(`{"isError":true,"content":[{"type":"text","text":"Needs a task"}]}`), wire.MethodNotFound))),
		Should("task-offer-ignored", "tasks.forbidden", "A tool that does not support tasks is run plainly when it is called as one.",
			Always, but(optional, AllOf(callTool, Not(forTaskTool)), EditRequest(Remove("params/task")))),
	}
}
