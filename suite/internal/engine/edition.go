package engine

// editions are the two editions of the checks that bear on a run. They differ
// only when stored evidence is judged by checks that were corrected since.
type editions struct {
	// sent made the requests, and judged reads the answers.
	sent, judged int
}

// Sends reports whether the run has the requests that an edition added.
func (s *Session) Sends(edition int) bool { return s.editions.sent >= edition }

// Corrected reports whether evidence is read with an edition's corrections.
// Where it is not, the outcome has to be the one that earlier editions gave.
func (s *Session) Corrected(edition int) bool { return s.editions.judged >= edition }

// Corrected is Session.Corrected for a check.
func (g *G) Corrected(edition int) bool { return g.session.Corrected(edition) }

// Sends is Session.Sends for a check.
func (g *G) Sends(edition int) bool { return g.session.Sends(edition) }
