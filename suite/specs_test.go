package suite

import (
	"flag"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
)

// Ginkgo runs once in a process, so one suite holds a sound server, a broken one and a run that only reads.
func TestDescribeMakesASpecOfEachCheck(t *testing.T) {
	if flag.Lookup("test.count").Value.String() != "1" {
		t.Skip("Ginkgo cannot run twice in a process")
	}
	for name, config := range map[string]Config{
		"sound":     {Handler: newMock(t, mockserver.Options{}), Allow: everything},
		"broken":    {Handler: newMock(t, mockserver.Options{Faults: []string{"stream-error-only"}}), Allow: everything},
		"read-only": {Handler: newMock(t, mockserver.Options{})},
	} {
		ginkgo.Context(name, func() { Describe(reports.Control, func() Config { return config }) })
	}
	specs, failed := map[string]int{}, map[string][]string{}
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		name := spec.ContainerHierarchyTexts[0]
		if specs[name]++; spec.Failed() {
			failed[name] = append(failed[name], spec.LeafNodeText+"\n"+spec.Failure.Message)
		}
	})

	g, each := NewWithT(t), len(Checks(reports.Control))+1
	g.Expect(runSilently()).To(BeFalse())
	g.Expect(specs).To(Equal(map[string]int{"sound": each, "broken": each, "read-only": each}))
	g.Expect(failed).To(HaveLen(2))
	g.Expect(failed["broken"]).To(ConsistOf(And(HavePrefix("inference.stream.no-error"), ContainSubstring("curl "))))
	g.Expect(failed["read-only"]).To(ConsistOf(ContainSubstring("needs --allow")))
}
