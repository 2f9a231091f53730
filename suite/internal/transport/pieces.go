package transport

import (
	"io"
	"time"
)

// piecePause is long enough for a server to read what has come so far.
const piecePause = 15 * time.Millisecond

// InPieces reads a body so that no read passes one of the cuts, and pauses at each.
func InPieces(body []byte, cuts []int) io.Reader { return &pieces{body: body, cuts: cuts} }

type pieces struct {
	body []byte
	cuts []int
	at   int
}

func (p *pieces) Read(into []byte) (int, error) {
	if len(p.cuts) > 0 && p.cuts[0] <= p.at {
		p.cuts = p.cuts[1:]
		time.Sleep(piecePause)
	}
	end := len(p.body)
	if len(p.cuts) > 0 {
		end = min(end, max(p.cuts[0], p.at))
	}
	n := copy(into, p.body[p.at:end])
	if p.at += n; p.at == len(p.body) {
		return n, io.EOF
	}
	return n, nil
}
