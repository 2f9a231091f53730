// Package result defines the fields of a report, and how its verdict and claims follow from them.
// Programs use these types through package reports, which gives them the same names.
package result

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/schemas"
)

// Protocol names one of the two protocols that share the initials MCP.
type Protocol string

const (
	// Control is the REST Model Control Protocol.
	Control Protocol = "control"
	// Context is the JSON-RPC Model Context Protocol.
	Context Protocol = "context"
)

// Title is the protocol's full name.
func (p Protocol) Title() string {
	if p == Context {
		return "Model Context Protocol (JSON-RPC)"
	}
	return "Model Control Protocol (REST)"
}

// Level says how binding a requirement is.
type Level = schemas.Level

const (
	// Must requirements fail the run when broken.
	Must = schemas.Must
	// Should requirements warn when broken, and fail a strict run.
	Should = schemas.Should
)

// Status is the outcome of one check.
type Status string

const (
	// Passed means the check ran and held.
	Passed Status = "passed"
	// Failed means a must was broken, or a should in a strict run.
	Failed Status = "failed"
	// Warned means a should was broken in a run that is not strict.
	Warned Status = "warned"
	// NotApplicable means the server has no such thing.
	NotApplicable Status = "not-applicable"
	// Excluded means the user left the check out.
	Excluded Status = "excluded"
	// NotRun means the check was wanted but impossible.
	NotRun Status = "not-run"
)

// Label is the status in words.
func (s Status) Label() string { return strings.ReplaceAll(string(s), "-", " ") }

// Report is the whole result of one run. It holds no secret, and enough
// evidence to judge every check again offline.
type Report struct {
	FormatVersion int      `json:"formatVersion"`
	Verdict       Verdict  `json:"verdict"`
	Summary       Summary  `json:"summary"`
	Suite         Suite    `json:"suite"`
	Protocol      Protocol `json:"protocol"`
	// Target is the URL that was checked, or for stdio the command's program, without its arguments.
	Target     string    `json:"target"`
	StartedAt  time.Time `json:"startedAt"`
	DurationMS float64   `json:"durationMs"`
	Settings   Settings  `json:"settings"`
	// Stopped is why the run ended early, when it did.
	Stopped string `json:"stopped,omitempty"`
	// Notes say what limited the run's coverage, such as a cap that applied.
	Notes []string `json:"notes,omitempty"`
	// Advice is what to add to make an incomplete run complete. It is printed last.
	Advice string `json:"advice,omitempty"`
	// Leftovers is server state that the run changed and could not put back.
	Leftovers []Leftover `json:"leftovers,omitempty"`
	// StaleBaseline lists baseline entries that no longer describe a failure.
	StaleBaseline []StaleEntry `json:"staleBaseline,omitempty"`
	Checks        []Check      `json:"checks"`
	Exchanges     []Exchange   `json:"exchanges"`
}

// Settings are the user's choices that bear on the verdict.
type Settings struct {
	// Allow is absent when the user gave no --allow, and ["none"] for a deliberate read-only run.
	Allow  []string `json:"allow,omitempty"`
	Strict bool     `json:"strict"`
	Only   []string `json:"only,omitempty"`
	Skip   []string `json:"skip,omitempty"`
	// Plan is what the suite needs to retrace its probes. Only the suite reads it.
	Plan json.RawMessage `json:"plan,omitempty"`
}

// Leftover is one piece of server state left changed.
type Leftover struct {
	What string `json:"what"`
	// Undo is a shell command that puts it back.
	Undo string `json:"undo"`
}

// StaleEntry is a baseline entry that now passes or names no check.
type StaleEntry struct {
	ID    string `json:"id"`
	Cause string `json:"cause"`
}

// Check is one requirement and how the server fared against it.
type Check struct {
	ID      string `json:"id"`
	Level   Level  `json:"level"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Section string `json:"section"`
	// Profile is the certification profile that the check belongs to.
	Profile     string `json:"profile"`
	Requirement string `json:"requirement"`
	// Source cites where the requirement comes from.
	Source string `json:"source,omitempty"`
	// Endpoint is set when the check concerns one endpoint, spelt as in Exchange.Endpoint.
	Endpoint string `json:"endpoint,omitempty"`
	// BlockedBy is the id of the broken check that kept this one from running.
	BlockedBy string    `json:"blockedBy,omitempty"`
	Findings  []Finding `json:"findings,omitempty"`
	// MoreFindings counts the findings left out of Findings.
	MoreFindings int `json:"moreFindings,omitempty"`
	// Evidence holds the ids of the exchanges that the check judged.
	Evidence []int `json:"evidence,omitempty"`
	// Baselined marks a known failure. Its status stays as judged.
	Baselined      bool   `json:"baselined,omitempty"`
	BaselineReason string `json:"baselineReason,omitempty"`
}

// Broken reports whether the server was seen to break the requirement.
func (c *Check) Broken() bool { return c.Status == Failed || c.Status == Warned }

// Finding is one way in which one exchange broke a requirement.
type Finding struct {
	// Exchange is the id of the exchange that broke it.
	Exchange int `json:"exchange"`
	// Where names the part of the answer: "status", "body", "Content-Type header".
	Where string `json:"where"`
	// Pointer is the JSON Pointer into the body; it is empty for the whole of Where.
	Pointer  string `json:"pointer,omitempty"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Location is the pointer where there is one, else the part of the answer.
func (f Finding) Location() string {
	if f.Pointer != "" {
		return f.Pointer
	}
	return f.Where
}

// String is the finding on one line.
func (f Finding) String() string {
	return f.Location() + ": expected " + f.Expected + ", got " + f.Actual
}
