package reports

import "github.com/mcpconform/mcpconform/reports/result"

// The parts of a report and of a comparison. Package [result] documents their fields.
type (
	Body        = result.Body
	Change      = result.Change
	Check       = result.Check
	Chunk       = result.Chunk
	Claim       = result.Claim
	Diff        = result.Diff
	Exchange    = result.Exchange
	Finding     = result.Finding
	Image       = result.Image
	Leftover    = result.Leftover
	Level       = result.Level
	Protocol    = result.Protocol
	Request     = result.Request
	Response    = result.Response
	Settings    = result.Settings
	StaleEntry  = result.StaleEntry
	Standing    = result.Standing
	Status      = result.Status
	Suite       = result.Suite
	Summary     = result.Summary
	Trouble     = result.Trouble
	TroubleKind = result.TroubleKind
	Verdict     = result.Verdict
)

// The two protocols: the REST Model Control Protocol, and the JSON-RPC Model Context Protocol.
const (
	Control = result.Control
	Context = result.Context
)

// The verdicts of a run. Pass and Partial exit 0, Fail 1 and Incomplete 3.
const (
	Pass       = result.Pass
	Partial    = result.Partial
	Fail       = result.Fail
	Incomplete = result.Incomplete
)

// The levels of a requirement. A broken should only warns, unless the run is strict.
const (
	Must   = result.Must
	Should = result.Should
)

// The statuses of a check.
const (
	Passed        = result.Passed
	Failed        = result.Failed
	Warned        = result.Warned
	NotApplicable = result.NotApplicable
	Excluded      = result.Excluded
	NotRun        = result.NotRun
)

// The standings of a profile. Strict and Conformant earn its claim.
const (
	Strict     = result.Strict
	Conformant = result.Conformant
	Withheld   = result.Withheld
	NotOffered = result.NotOffered
)

// The ways in which an exchange can end without a whole answer.
const (
	TimedOut    = result.TimedOut
	Broken      = result.Broken
	Unjudgeable = result.Unjudgeable
)
