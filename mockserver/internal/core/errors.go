package core

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

// Error is a refusal, in the terms of the standard's error envelope.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns a refusal with a formatted message.
func Errorf(status int, code, format string, args ...any) error {
	return &Error{status, code, fmt.Sprintf(format, args...)}
}

// Invalid returns the refusal of a client's mistake.
func Invalid(format string, args ...any) error {
	return Errorf(http.StatusBadRequest, "invalid_request", format, args...)
}

func notFound(what, id string) error {
	return Errorf(http.StatusNotFound, what+"_not_found", "there is no %s %.200q", what, id)
}

func scriptedError(failure *config.Failure) error {
	return &Error{cmp.Or(failure.Status, http.StatusInternalServerError), cmp.Or(failure.Code, "scripted_error"), failure.Message}
}
