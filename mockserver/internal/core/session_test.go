package core

import (
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

func TestASessionFollowsAnyOrderOfChanges(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(5, 6))
	service := &Service{}
	var extra bool
	reload := func() {
		file := config.File{}
		if extra = random.IntN(2) == 0; extra {
			file.Models = []config.Model{{ID: "extra"}}
		}
		catalog, err := NewCatalog(file, nil, nil)
		g.Expect(err).NotTo(HaveOccurred())
		service.SetCatalog(catalog)
	}
	reload()
	session := service.NewSession()
	active, enabled := "gpt-4", true
	for range 3000 {
		view, changed := session.State().View, session.State().Outdated
		switch random.IntN(4) {
		case 0:
			id := []string{"whisper-1", "extra", "unknown"}[random.IntN(3)]
			exists := id == "whisper-1" || id == "extra" && extra
			_, err := view.Model(id)
			if g.Expect(err == nil).To(Equal(exists)); exists {
				session.Activate(id)
				active = id
			}
		case 1:
			g.Expect(session.Activate("") == nil).To(Equal(active == ""))
			active = ""
		case 2:
			enabled = random.IntN(2) == 0
			session.SwitchModule("weather", enabled)
		case 3:
			reload()
		}
		active := active
		if active == "extra" && !extra {
			active = "gpt-4" // Until the chosen one is back.
		}
		if model := session.State().Active; active == "" {
			g.Expect(model).To(BeNil())
		} else {
			g.Expect(session.State().View.Model(active)).To(BeIdenticalTo(model))
		}
		g.Expect(slices.ContainsFunc(session.State().View.Tools, func(tool *Tool) bool { return tool.Name == "forecast" })).To(Equal(enabled))
		if session.State().View == view {
			g.Expect(changed).NotTo(BeClosed())
		} else {
			g.Expect(changed).To(BeClosed())
		}
	}
}
