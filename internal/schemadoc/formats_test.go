package schemadoc

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTimestamps(t *testing.T) {
	g := NewWithT(t)
	judge := func(text string) [2]bool {
		valid, hasOffset := parseTimestamp(text)
		return [2]bool{valid, valid && hasOffset}
	}
	for _, text := range []string{
		"2025-05-12T14:30:00Z", "2025-05-12T14:30:00.123456789012+05:30", "2025-05-12T14:30:00,5-08", "20250512T143000Z",
		"2025-05-12T14:30Z", "2025-05-12T14:30:00+0200", "2024-02-29T00:00:00Z", "2016-12-31T23:59:60Z", "2025-05-12T24:00:00Z",
		"2025-132T14:30:00Z", "2024-366T00Z", "2020-W53-7T14:30:00Z", "2025-05-12t14:30:00z", "2025-05-12 14:30:00+00:00",
	} {
		g.Expect(judge(text)).To(Equal([2]bool{true, true}), text)
	}
	for _, text := range []string{"2025-05-12T14:30:00", "2025-05-12T14:30:00.123456", "20250512T1430"} {
		g.Expect(judge(text)).To(Equal([2]bool{true, false}), text)
	}
	for _, text := range []string{
		"", "2025-05-12", "14:30:00", "1747060200", "Mon, 12 May 2025 14:30:00 GMT", "2025-02-29T00:00:00Z", "2025-04-31T00:00:00Z",
		"2025-13-01T00:00:00Z", "2025-00-10T00:00:00Z", "2025-05-00T00:00:00Z", "2025-05-12T25:00:00Z", "2025-05-12T24:00:01Z",
		"2025-05-12T14:60:00Z", "2025-05-12T14:30:00+25:00", "2025-05-12T14:30:00Z\n", "2025-05-12T14:30:00.Z", "2025-366T00Z",
		"2025-W53-1T00Z", "2025-05-12 14:30:00 +0000 UTC", "2025-05-12T14:30:00+00:00Z", "2025-5-2T14:30:00Z",
	} {
		g.Expect(judge(text)).To(Equal([2]bool{}), text)
	}
}
