package engine

// Idle reports whether the check has judged no exchange so far.
func (j *Judge) Idle() bool { return len(j.judged) == 0 }
