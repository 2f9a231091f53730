package rest

import "github.com/mcpconform/mcpconform/suite/internal/engine"

func probe(name string, effect engine.Effect, needs ...*engine.Probe) *engine.Probe {
	return &engine.Probe{Name: name, Effect: effect, Needs: needs}
}

var (
	probeDiscover  = probe("discover", engine.Read)
	probeModels    = probe("models", engine.Read)
	probeResources = probe("resources", engine.Read)
	probeModules   = probe("modules", engine.Read)
	probeUnknown   = probe("unknown", engine.Read)
	probeClosing   = probe("closing", engine.Read)

	probeActivate    = probe("activate", engine.State, probeModels)
	probeActivateAll = probe("activate-all", engine.State, probeActivate)
	probeDeactivate  = probe("deactivate", engine.State, probeActivate)
	probeSwitch      = probe("switch-modules", engine.State, probeModules)
	probeWrongMethod = probe("wrong-method", engine.State)

	probeUnknownModel  = probe("unknown-model", engine.State, probeActivate)
	probeUnknownModule = probe("unknown-module", engine.State)
	probeUnknownInfer  = probe("unknown-inference", engine.Inference)
	probeUnknownTool   = probe("unknown-tool", engine.Tools)

	// probeInference and probeActiveRoute send nothing themselves: they stand for
	// the calls of every kind of model, on the named and on the active route.
	probeInference   = probe("inference", engine.Inference, probeModels)
	probeActiveRoute = probe("active-route", engine.Inference, probeInference, probeActivate)
	probeText        = probe("text", engine.Inference, probeModels)
	probeTextOptions = probe("text-options", engine.Inference, probeText)
	probeStream      = probe("stream", engine.Inference, probeText)
	probeBadText     = probe("bad-text", engine.Inference, probeText)
	probeImage       = probe("image", engine.Inference, probeModels)
	probeBadImage    = probe("bad-image", engine.Inference, probeImage)
	probeSpeech      = probe("speech", engine.Inference, probeModels)
	probeTranscripts = probe("transcripts", engine.Inference, probeSpeech)
	probeBadSpeech   = probe("bad-speech", engine.Inference, probeSpeech)
	probeInactive    = probe("inactive-model", engine.Inference, probeInference, probeDeactivate)
	probeNoneActive  = probe("none-active", engine.Inference, probeDeactivate)

	probeTools      = probe("tools", engine.Tools, probeCalculator)
	probeCalculator = probe("calculator", engine.Tools)
	probeBadTool    = probe("bad-tool", engine.Tools, probeTools)

	// Authentication repeats earlier requests, so it has a probe for each effect.
	probeAuthRead      = probe("auth", engine.Read)
	probeAuthState     = probe("auth-state", engine.State, probeDeactivate, probeSwitch)
	probeAuthInference = probe("auth-inference", engine.Inference, probeText)
	probeAuthTools     = probe("auth-tools", engine.Tools, probeTools)

	probeRestore = probe("restore", engine.State)
)
