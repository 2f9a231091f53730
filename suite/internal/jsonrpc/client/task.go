package client

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/match"
)

// Tasks are part of 2025-11-25, and an extension of the stateless revisions.
const (
	TasksExtension = "io.modelcontextprotocol/tasks"
	ResultTask     = "task"

	MethodGetTask    = "tasks/get"
	MethodTaskResult = "tasks/result"
	MethodUpdateTask = "tasks/update"
	MethodCancelTask = "tasks/cancel"

	// taskPatience bounds the pauses between the polls of one task, and taskLifetime is how long the server is asked to keep it.
	taskPatience, taskLifetime = 2 * time.Minute, 10 * time.Minute
	// resultPatience is how long one request waits for a task to end.
	resultPatience = 10 * time.Second
)

// Tasks is the list of 2025-11-25. It is not among Kinds, which are what a server offers.
var Tasks = Kind{"tasks", "tasks/list", "tasks", "taskId", "listTasksResult", "task"}

// RunsTasks reports whether the server declares that a tool call may be a task.
func (c *Conversation) RunsTasks() bool {
	if c.Stateless() {
		return ObjectAt(c.Capabilities, "extensions", TasksExtension) != nil
	}
	return c.Version == wire.V20251125 && ObjectAt(c.Capabilities, "tasks", "requests", "tools", "call") != nil
}

// Task is a tool call that was offered to run as a task, and what was asked about it.
type Task struct {
	// Created is the call itself. ID is empty if its answer names no task.
	Created        *Call
	ID             string
	Polls, Updates []*Call
	// Outcome has the tool's own answer. If there is none, it is a call that was not sent, and says why.
	Outcome *Call
}

// TaskState is the task that a result describes.
func (c *Call) TaskState() object {
	if c.Ask.Method == MethodCallTool && !c.Conversation.Stateless() {
		return ObjectAt(c.Result(), "task")
	}
	return c.Result()
}

// TaskStatus is the status of that task, or empty.
func (c *Call) TaskStatus() string { return engine.Text(c.TaskState(), "status") }

// TaskEnded reports whether that status is a final one.
func (c *Call) TaskEnded() bool {
	return slices.Contains([]string{"completed", "failed", "cancelled"}, c.TaskStatus())
}

// taskDuration reads a member that has the suffix Ms in the extension.
func (c *Call) taskDuration(name string) (d time.Duration, given bool) {
	if c.Conversation.Stateless() {
		name += "Ms"
	}
	number, given := c.TaskState()[name].(json.Number)
	ms, _ := number.Float64()
	return time.Duration(min(ms, float64(time.Hour.Milliseconds()))) * time.Millisecond, given
}

// AsTask offers to have a call run as a task. It asks for no progress, which would come during other requests.
func (c *Conversation) AsTask(r Request) Request {
	if r.Meta = c.declaringTasks(); !c.Stateless() {
		r.Params = maps.Clone(r.Params)
		r.Params["task"] = object{"ttl": taskLifetime.Milliseconds()}
	}
	return r
}

// AboutTask is a request for one of the methods that take a task's id.
func (c *Conversation) AboutTask(step, method, id string) Request {
	r := Request{Step: step, Subject: method, Method: method, Params: object{"taskId": id}, Meta: c.declaringTasks()}
	if method == MethodUpdateTask {
		r.Params["inputResponses"] = object{}
	}
	if c.Stateless() {
		r.Header = map[string]string{HeaderName: HeaderValue(id)}
	}
	return r
}

func (c *Conversation) declaringTasks() (meta object) {
	if !c.Stateless() {
		return nil
	}
	capabilities := c.ownCapabilities()
	capabilities["extensions"] = object{TasksExtension: object{}}
	return object{MetaCapabilities: capabilities}
}

// StartTask makes a call as a task.
func (c *Client) StartTask(r Request) *Task {
	t := &Task{Created: c.Send(c.AsTask(r))}
	if t.Outcome = t.Created; !c.Stateless() || t.Created.Result()["resultType"] == ResultTask {
		t.ID = engine.Text(t.Created.TaskState(), "taskId")
	}
	return t
}

// AskAbout sends a method for a task. A task that has outlived its ttl may be gone, which is no fault of the server's.
func (c *Client) AskAbout(t *Task, method string) *Call {
	r := c.AboutTask(t.Created.Ask.Step+" "+t.Created.Ask.Subject, method, t.ID)
	if method == MethodTaskResult && !t.Last().TaskEnded() {
		r.Unusual, r.Patience = true, resultPatience // The server is right to hold it back.
	}
	made := c.Send(r)
	age := time.Duration(made.StartMS+made.DurationMS-t.Created.StartMS+1) * time.Millisecond
	if ttl, limited := t.Last().taskDuration("ttl"); limited && age >= ttl && made.Failed() && method != MethodCancelTask {
		c.invalidate(made, "the task of "+match.Show(t.Created.Ask.Subject)+" expired while the suite followed it")
	}
	return made
}

// Last is the latest word on the task.
func (t *Task) Last() *Call {
	if len(t.Polls) == 0 {
		return t.Created
	}
	return t.Polls[len(t.Polls)-1]
}

// RunTask makes a call as a task, and follows it to the tool's answer.
func (c *Client) RunTask(r Request) *Task {
	t := c.StartTask(r)
	switch created := t.Created; {
	case t.ID != "":
		t.Outcome = c.follow(t)
	case created.Result() != nil && created.Result()["content"] == nil && created.TaskStatus() != "":
		t.Outcome = c.noOutcome(t, "")
	}
	return t
}

func (c *Client) follow(t *Task) *Call {
	answered := map[string]bool{}
	for waited := time.Duration(0); ; {
		poll := c.AskAbout(t, MethodGetTask)
		t.Polls = append(t.Polls, poll)
		status := poll.TaskStatus()
		switch {
		case c.Stateless() && (status == "completed" && ObjectAt(poll.Result(), "result") != nil || status == "failed" && ObjectAt(poll.Result(), "error") != nil):
			held := *poll
			held.inTask = true
			return &held
		case c.Stateless() && status == "cancelled":
			return c.noOutcome(t, "was cancelled by the server")
		case !c.Stateless() && poll.TaskEnded():
			return c.AskAbout(t, MethodTaskResult)
		case !c.Stateless() && status == "input_required":
			// The server's own requests come while the result is awaited.
			if result := c.AskAbout(t, MethodTaskResult); result.Answered() {
				return result
			}
			waited += resultPatience
		case status != "working" && status != "input_required":
			return c.noOutcome(t, "")
		case status == "input_required" && !c.giveInput(t, answered):
			c.CancelTask(t)
			return c.noOutcome(t, "asks for input that the suite cannot give")
		}
		interval, _ := poll.taskDuration("pollInterval")
		interval = max(interval, min(time.Duration(len(t.Polls))*retryPause, time.Second))
		if waited += interval; waited > taskPatience {
			c.CancelTask(t)
			return c.noOutcome(t, "takes longer than the two minutes that the suite waits")
		}
		c.Pause(interval)
	}
}

// giveInput answers the task's new requests, and reports whether it could. An answered one may be listed a while longer.
func (c *Client) giveInput(t *Task, answered map[string]bool) bool {
	asked := maps.Clone(ObjectAt(t.Last().Result(), "inputRequests"))
	if maps.DeleteFunc(asked, func(key string, _ any) bool { return answered[key] }); len(asked) == 0 {
		return asked != nil
	}
	responses := c.inputFor(object{"resultType": ResultInputRequired, "inputRequests": asked})["inputResponses"]
	if responses == nil {
		return false
	}
	for key := range asked {
		answered[key] = true
	}
	update := c.AboutTask("input for "+t.Created.Ask.Subject, MethodUpdateTask, t.ID)
	update.Params["inputResponses"] = responses
	sent := c.Send(update)
	t.Updates = append(t.Updates, sent)
	return sent.Succeeded()
}

// CancelsTasks reports whether the server has tasks/cancel.
func (c *Conversation) CancelsTasks() bool {
	return c.Stateless() || ObjectAt(c.Capabilities, "tasks", "cancel") != nil
}

// CancelTask is nil where the server has no way to.
func (c *Client) CancelTask(t *Task) *Call {
	if !c.CancelsTasks() {
		return nil
	}
	return c.AskAbout(t, MethodCancelTask)
}

// noOutcome stands for an answer that a task did not give. Without a reason, the last word on the task is the cause.
func (c *Client) noOutcome(t *Task, reason string) *Call {
	x := c.NewExchange(&engine.Request{Endpoint: MethodCallTool}).InvalidateBy(t.Last().Exchange)
	if reason != "" {
		x.Invalidate("the task of " + match.Show(t.Created.Ask.Subject) + " " + reason)
	}
	return &Call{Exchange: x, Ask: t.Created.Ask, Conversation: c.Conversation}
}
