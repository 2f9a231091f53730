package jsonrpc

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

const (
	tasksExtension    = wire.MetaPrefix + "tasks"
	missingCapability = -32021
	taskTool          = "calculator"
	taskLifetime      = time.Minute
)

// taskKey is a task's id in the session's memory.
type taskKey string

// task holds back an answer that the server has given already. It ends on its second poll, so no clock decides.
type task struct {
	sync.Mutex
	id, status       string
	created, updated time.Time
	polled           bool
	response         any
}

func (t *task) state(c *Call) Object {
	state := Object{"taskId": t.id, "status": t.status, "createdAt": t.created, "lastUpdatedAt": t.updated}
	suffix := map[bool]string{true: "Ms"}[stateless(c)]
	state["ttl"+suffix], state["pollInterval"+suffix] = taskLifetime.Milliseconds(), 50
	return state
}

// end gives a task that is at work the status, or else the one that its response calls for.
func (t *task) end(c *Call, status string) {
	failed := Field(t.response, "error") != nil || Field(t.response, "result", "isError") == true && !stateless(c)
	if t.status == "working" {
		t.status, t.updated = cmp.Or(status, map[bool]string{true: "failed", false: "completed"}[failed]), time.Now().UTC()
	}
}

func withTasks(c *Call) bool {
	return stateless(c) || wire.HeaderRevision(c.Request) == revisions.V20251125
}

func offersTask(c *Call) bool {
	if stateless(c) {
		return param(c, "_meta", wire.MetaPrefix+"clientCapabilities", "extensions", tasksExtension) != nil
	}
	return param(c, "task") != nil
}

func forTaskTool(c *Call) bool { return param(c, "name") == taskTool }

var (
	getTask, taskResult, cancelTask = to("tasks/get"), to("tasks/result"), to("tasks/cancel")
	listTasks, updateTask           = to("tasks/list"), to("tasks/update")

	needsExtension = needs(Object{"extensions": Object{tasksExtension: Object{}}})
	noSuchTask     = refusal(wire.InvalidParams, "No such task")
)

func needs(capabilities Object) Rewriting {
	return Together(withError(http.StatusBadRequest, missingCapability, "A capability is missing"), with(Set("error/data", Object{"requiredCapabilities": capabilities})))
}

// onAdmitted replaces what the server says to a request that passed its checks of credentials, session and headers.
func onAdmitted(rewrite Rewriting) Action {
	return onResponse(func(a *Answer, c *Call) bool {
		return a.Status == http.StatusOK || !callTool(c) && As[json.Number](response(a, "error", "code")) == "-32601"
	}, func(a *Answer, c *Call) {
		WithBody("application/json", lastMessage(a))(a, c)
		rewrite(a, c)
	})
}

// serveTasks lets the calculator run as a task. support is "optional" or "required".
func serveTasks(support string) Action {
	declare := onResult(func(a *Answer, c *Call) {
		if stateless(c) {
			with(At("result/capabilities/extensions", Merge(Object{tasksExtension: Object{}})))(a, c)
		} else if response(a, "result", "protocolVersion") == string(revisions.V20251125) {
			with(Set("result/capabilities/tasks", Decode([]byte(`{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}`))))(a, c)
		}
	})
	mark := edit(At("tools/*", Only(func(tool Object) Object {
		if tool["name"] == taskTool {
			tool["execution"] = Object{"taskSupport": support}
		}
		return tool
	})))
	return func(w http.ResponseWriter, c *Call) {
		action, plain := Forward, callTool(c) && !offersTask(c)
		switch {
		case initialize(c), to("server/discover")(c):
			action = declare
		case !withTasks(c), plain && (support == "optional" || !forTaskTool(c)):
		case listTools(c) && handshake(c):
			action = mark
		case plain && stateless(c):
			action = onAdmitted(needsExtension)
		case plain, callTool(c) && handshake(c) && !forTaskTool(c):
			action = onAdmitted(noSuchMethod)
		case callTool(c) && forTaskTool(c):
			action = onAdmitted(createTask)
		case listTasks(c) && handshake(c):
			action = onAdmitted(answerTaskList)
		case getTask(c), cancelTask(c), taskResult(c) && handshake(c), updateTask(c) && stateless(c):
			action = onAdmitted(answerAboutTask)
		}
		action(w, c)
	}
}

// withTaskResult is withResult less the cache hints, which no result about a task has.
func withTaskResult(result Object) Rewriting {
	return Together(withResult(`{}`), with(Remove("result/ttlMs"), Remove("result/cacheScope"), At("result", Merge(result))))
}

func createTask(a *Answer, c *Call) {
	now, memory := time.Now().UTC(), c.Memory
	t := &task{id: rand.Text(), status: "working", created: now, updated: now, response: response(a)}
	result := Object{"task": t.state(c)}
	if stateless(c) {
		result = t.state(c)
		result["resultType"] = "task"
	}
	memory.Store(taskKey(t.id), t)
	time.AfterFunc(taskLifetime, func() { memory.Delete(taskKey(t.id)) })
	withTaskResult(result)(a, c)
}

func answerTaskList(a *Answer, c *Call) {
	if param(c, "cursor") != nil {
		refusal(wire.InvalidParams, "Invalid cursor")(a, c)
		return
	}
	all := []any{}
	for _, value := range c.Memory.Range {
		if t, isTask := value.(*task); isTask {
			t.Lock()
			all = append(all, t.state(c))
			t.Unlock()
		}
	}
	withTaskResult(Object{"tasks": all})(a, c)
}

func answerAboutTask(a *Answer, c *Call) {
	stored, _ := c.Memory.Load(taskKey(As[string](param(c, "taskId"))))
	switch t, found := stored.(*task); {
	case stateless(c) && !offersTask(c):
		needsExtension(a, c)
	case !found:
		noSuchTask(a, c)
	default:
		t.Lock()
		defer t.Unlock()
		t.answer(c)(a, c)
	}
}

func (t *task) answer(c *Call) Rewriting {
	switch {
	case getTask(c):
		if t.polled {
			t.end(c, "")
		}
		t.polled = true
		state := t.state(c)
		if member, holds := map[string]string{"completed": "result", "failed": "error"}[t.status]; holds && stateless(c) {
			state[member] = Field(t.response, member)
		}
		return withTaskResult(state)
	case updateTask(c):
		return withTaskResult(Object{})
	case taskResult(c):
		switch t.end(c, ""); {
		case t.status == "cancelled":
			return refusal(wire.InvalidParams, "The task was cancelled")
		case Field(t.response, "error") != nil:
			return with(Set("error", Field(t.response, "error")))
		}
		return Together(withTaskResult(As[Object](Field(t.response, "result"))),
			with(At("result/_meta", Merge(Object{wire.MetaPrefix + "related-task": Object{"taskId": t.id}}))))
	case stateless(c):
		t.end(c, "cancelled")
		return withTaskResult(Object{})
	case t.status != "working":
		return refusal(wire.InvalidParams, "The task has ended")
	}
	t.end(c, "cancelled")
	return withTaskResult(t.state(c))
}
