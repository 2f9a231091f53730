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

type traits uint

const (
	streamableHTTP traits = 1 << iota
	audio
	batches
	structuredContent
	resourceLinks
	versionHeader
	defaultDialect
	stateless
)

// table says what each revision changed, oldest first. A new revision is one more row.
var table = []struct {
	revision    Revision
	adds, drops traits
}{
	{revision: V20241105},
	{revision: V20250326, adds: streamableHTTP | audio | batches},
	{revision: V20250618, adds: structuredContent | resourceLinks | versionHeader, drops: batches},
	{revision: V20251125, adds: defaultDialect},
	{revision: V20260728, adds: stateless},
}

// Revisions lists the known revisions, oldest first.
func Revisions() (all []Revision) {
	for _, row := range table {
		all = append(all, row.revision)
	}
	return all
}

// Latest is the newest known revision.
func Latest() Revision { return table[len(table)-1].revision }

// LatestWithHandshake is the newest revision that initialize can agree on.
func LatestWithHandshake() Revision {
	return slices.Max(slices.DeleteFunc(Revisions(), Revision.Stateless))
}

// Known reports whether Revisions lists r.
func (r Revision) Known() bool { return slices.Contains(Revisions(), r) }

func (r Revision) has(trait traits) bool {
	var all traits
	for _, row := range table {
		if row.revision <= r {
			all = all&^row.drops | row.adds
		}
	}
	return all&trait != 0
}

// Stateless reports whether each request stands alone, with no initialize and no session.
func (r Revision) Stateless() bool { return r.has(stateless) }

// StreamableHTTP reports whether the revision defines that transport.
func (r Revision) StreamableHTTP() bool { return r.has(streamableHTTP) }

// Batches reports whether a server has to take JSON-RPC batches.
func (r Revision) Batches() bool { return r.has(batches) }

// Audio reports whether content may be audio.
func (r Revision) Audio() bool { return r.has(audio) }

// StructuredContent reports whether tools have outputSchema and structuredContent.
func (r Revision) StructuredContent() bool { return r.has(structuredContent) }

// ResourceLinks reports whether content may be a resource_link.
func (r Revision) ResourceLinks() bool { return r.has(resourceLinks) }

// VersionHeader reports whether requests over HTTP carry MCP-Protocol-Version.
func (r Revision) VersionHeader() bool { return r.has(versionHeader) }

// DefaultDialect reports whether a tool's schema with no $schema is JSON Schema 2020-12.
func (r Revision) DefaultDialect() bool { return r.has(defaultDialect) }
