package jsonrpc

import "slices"

// Revision is a version of the protocol. Revisions are dates, so they compare as strings.
// One that is not Known has the traits of the last known one before it.
type Revision string

// The published revisions.
const (
	V20241105 Revision = "2024-11-05"
	V20250326 Revision = "2025-03-26"
	V20250618 Revision = "2025-06-18"
	V20251125 Revision = "2025-11-25"
	V20260728 Revision = "2026-07-28"
)

// Revisions lists the known revisions, oldest first.
func Revisions() []Revision { return []Revision{V20241105, V20250326, V20250618, V20251125, V20260728} }

// Latest is the newest known revision.
func Latest() Revision { return slices.Max(Revisions()) }

// LatestWithHandshake is the newest revision that initialize can agree on.
func LatestWithHandshake() Revision {
	return slices.Max(slices.DeleteFunc(Revisions(), Revision.Stateless))
}

// Known reports whether Revisions lists r.
func (r Revision) Known() bool { return slices.Contains(Revisions(), r) }

// Stateless reports whether each request stands alone, with no initialize and no session.
func (r Revision) Stateless() bool { return r >= V20260728 }

// StreamableHTTP reports whether the revision defines that transport.
func (r Revision) StreamableHTTP() bool { return r >= V20250326 }

// Batches reports whether a server has to take JSON-RPC batches.
func (r Revision) Batches() bool { return r >= V20250326 && r < V20250618 }

// Audio reports whether content may be audio.
func (r Revision) Audio() bool { return r >= V20250326 }

// StructuredContent reports whether tools have outputSchema and structuredContent.
func (r Revision) StructuredContent() bool { return r >= V20250618 }

// ResourceLinks reports whether content may be a resource_link.
func (r Revision) ResourceLinks() bool { return r >= V20250618 }

// VersionHeader reports whether requests over HTTP carry MCP-Protocol-Version.
func (r Revision) VersionHeader() bool { return r >= V20250618 }

// DefaultDialect reports whether a tool's schema with no $schema is JSON Schema 2020-12.
func (r Revision) DefaultDialect() bool { return r >= V20251125 }
