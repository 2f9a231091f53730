package engine

import (
	"cmp"
	"sync"
)

// unjudged holds why a probe gave nothing to judge, or why a check judged nothing. Both say it in the same four ways.
type unjudged struct {
	guard                   sync.Mutex
	obstacles               []*obstacle
	notApplicable, excluded string
	// occasions are the answers that decided that there is nothing to judge.
	occasions []*Exchange
}

// obstacle is why something that the user wanted could not be judged.
type obstacle struct {
	reason string
	// check is the id of the broken check that is in the way.
	check string
	// mismatch is set when the blocked assertion was made all the same, and did not hold.
	mismatch bool
	// exchange could not be used. Why is known only after judging.
	exchange *Exchange
}

// NotRun makes the run incomplete: something should have been judged, and could not be. A finding still counts.
func (u *unjudged) NotRun(reason string) { u.note(&obstacle{reason: reason}) }

// BlockedBy is NotRun where the cause is an answer that another check finds wrong.
func (u *unjudged) BlockedBy(cause Subject) { u.note(&obstacle{exchange: cause.Recorded()}) }

// NotApplicable says why the server has nothing to judge. It counts only if nothing is judged.
// If that rests on answers, and a check finds one of them wrong, it counts as BlockedBy instead.
func (u *unjudged) NotApplicable(reason string, restsOn ...Subject) {
	added := &unjudged{notApplicable: reason}
	for _, subject := range restsOn {
		added.occasions = append(added.occasions, subject.Recorded())
	}
	u.add(added)
}

// Excluded is NotApplicable where the user's configuration left the thing out.
func (u *unjudged) Excluded(reason string) { u.add(&unjudged{excluded: reason}) }

func (u *unjudged) note(o *obstacle) {
	if o != nil {
		u.add(&unjudged{obstacles: []*obstacle{o}})
	}
}

// add keeps the last reason for having nothing to judge, which is the nearest to the check.
func (u *unjudged) add(other *unjudged) {
	u.guard.Lock()
	defer u.guard.Unlock()
	u.obstacles, u.occasions = append(u.obstacles, other.obstacles...), append(u.occasions, other.occasions...)
	u.notApplicable, u.excluded = cmp.Or(other.notApplicable, u.notApplicable), cmp.Or(other.excluded, u.excluded)
}
