// Package content takes the content of resources, prompts and tool results out of a report's
// evidence. It judges the evidence again to learn what the statuses depend on, and keeps that.
package content

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
)

// mostRounds bounds how often evidence is judged before the values that matter are no longer sought one by one.
const mostRounds = 8

// Replace puts placeholders in place of a report's content, and adds notes that say so.
func Replace(report *reports.Report, judge reports.Judge) error {
	names := declaredNames(report.Exchanges)
	kept, replaced, err := rewrite(report, judge, " (content replaced)", func(x *reports.Exchange, kept []string) *reports.Response {
		return withPlaceholders(x, report.Protocol, names, kept)
	})
	if replaced {
		report.Notes = append(report.Notes, "Placeholders stand for the content of resources, prompts and tool results; --keep-content keeps it.")
	}
	report.Notes = append(report.Notes, keptNotes(kept)...)
	return err
}

// MaskErrors passes the words of the server's errors and log messages through mask.
func MaskErrors(report *reports.Report, judge reports.Judge, mask func(string) string) error {
	_, _, err := rewrite(report, judge, "", func(x *reports.Exchange, kept []string) *reports.Response {
		return withMaskedErrors(x, mask, kept)
	})
	return err
}

// need is what has to stay in one exchange.
type need struct {
	// pointers lead to the values that stay. The empty one stands for the whole answer.
	pointers []string
	check    string
}

// rewrite changes the report's answers as far as every check's outcome stays the same. change returns nil for no change.
func rewrite(report *reports.Report, judge reports.Judge, mark string, change func(*reports.Exchange, []string) *reports.Response) (needs map[int]need, changed bool, err error) {
	needs = map[int]need{}
	var original *reports.Report
	for round := 0; ; round++ {
		draft, touched := *report, map[int]bool{}
		draft.Exchanges = slices.Clone(report.Exchanges)
		for i := range draft.Exchanges {
			if x := &draft.Exchanges[i]; x.Response != nil && !slices.Contains(needs[x.ID].pointers, "") {
				if response := change(x, needs[x.ID].pointers); response != nil && !bytes.Equal(response.Body, x.Response.Body) {
					x.Response, touched[x.ID] = response, true
				}
			}
		}
		if len(touched) == 0 {
			return needs, false, nil
		}
		judged, err := judge(&draft)
		if err != nil {
			return nil, false, fmt.Errorf("cannot judge the evidence without its content: %w", err)
		}
		if original == nil && !slices.EqualFunc(report.Checks, judged.Checks, sameOutcome) {
			// Only what the change did to a replay is of interest, not how a replay differs from the run.
			if original, err = judge(report); err != nil {
				return nil, false, fmt.Errorf("cannot judge the evidence again: %w", err)
			}
		}
		if original == nil || slices.EqualFunc(original.Checks, judged.Checks, sameOutcome) {
			report.Exchanges = draft.Exchanges
			reword(report.Checks, judged.Checks, mark)
			return needs, true, nil
		}
		maps.Copy(needs, moreToKeep(original.Checks, judged.Checks, touched, needs, round))
	}
}

// sameOutcome leaves out the words, which may quote content.
func sameOutcome(a, b reports.Check) bool {
	return a.Status == b.Status && a.BlockedBy == b.BlockedBy && a.MoreFindings == b.MoreFindings && slices.Equal(a.Evidence, b.Evidence) &&
		slices.EqualFunc(a.Findings, b.Findings, func(f, g reports.Finding) bool { return f.Exchange == g.Exchange && f.Where == g.Where })
}

// moreToKeep says what more to keep, from the most exact clue that there is. It always names one of the touched exchanges.
func moreToKeep(before, after []reports.Check, touched map[int]bool, needs map[int]need, round int) map[int]need {
	more := map[int]need{}
	keep := func(id int, pointer, check string) {
		if n, begun := more[id]; touched[id] && !slices.Contains(n.pointers, pointer) {
			if !begun {
				n = need{slices.Clone(needs[id].pointers), check}
			}
			more[id] = need{append(n.pointers, pointer), n.check}
		}
	}
	clues := []func(was, is *reports.Check){
		// The values in which a finding came or went.
		func(was, is *reports.Check) {
			for _, f := range slices.Concat(unmatched(is.Findings, was.Findings), unmatched(was.Findings, is.Findings)) {
				if f.Pointer = anyItem(f.Pointer); slices.Contains(needs[f.Exchange].pointers, f.Pointer) || round >= mostRounds {
					f.Pointer = ""
				}
				keep(f.Exchange, f.Pointer, is.ID)
			}
		},
		// The answers that the check judged.
		func(was, is *reports.Check) {
			for _, id := range slices.Concat(was.Evidence, is.Evidence) {
				keep(id, "", is.ID)
			}
		},
		func(_, is *reports.Check) {
			for id := range touched {
				keep(id, "", is.ID)
			}
		},
	}
	if round > mostRounds {
		clues = clues[1:]
	}
	for _, follow := range clues {
		for i := range before {
			if !sameOutcome(before[i], after[i]) {
				follow(&before[i], &after[i])
			}
		}
		if len(more) > 0 {
			break
		}
	}
	return more
}

// unmatched returns the findings that are in exchanges with another number of them on the other side, and in another place.
func unmatched(these, others []reports.Finding) []reports.Finding {
	count := map[int]int{}
	for _, f := range these {
		count[f.Exchange]++
	}
	for _, f := range others {
		count[f.Exchange]--
	}
	return slices.DeleteFunc(slices.Clone(these), func(f reports.Finding) bool {
		return count[f.Exchange] <= 0 || slices.ContainsFunc(others, func(g reports.Finding) bool {
			return g.Exchange == f.Exchange && g.Pointer == f.Pointer && g.Expected == f.Expected
		})
	})
}

// reword gives checks the words that they have on the rewritten evidence. mark
// follows a finding that changed, so that it does not pass for what the server sent.
func reword(checks, judged []reports.Check, mark string) {
	for i, now := range judged {
		c := &checks[i]
		if c.Status != now.Status {
			continue
		}
		for k := range min(len(c.Findings), len(now.Findings)) {
			if f := &now.Findings[k]; f.Actual != c.Findings[k].Actual {
				if k == 0 {
					now.Message = strings.Replace(now.Message, f.String(), f.String()+mark, 1)
				}
				f.Actual += mark
			}
		}
		c.Message, c.Findings = now.Message, now.Findings
	}
}

// keptNotes has a note for each check that needs content.
func keptNotes(needs map[int]need) (notes []string) {
	places := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(needs)) {
		n, part := needs[id], "whole"
		if !slices.Contains(n.pointers, "") {
			part = strings.Join(slices.Compact(slices.Sorted(slices.Values(n.pointers))), ", ")
		}
		places[n.check] = append(places[n.check], "exchange "+strconv.Itoa(id)+" ("+part+")")
	}
	for _, check := range slices.Sorted(maps.Keys(places)) {
		notes = append(notes, "Content was kept because "+check+" depends on it: "+strings.Join(places[check], ", ")+".")
	}
	return notes
}
