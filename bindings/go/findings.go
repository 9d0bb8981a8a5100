package gpupool

import (
	"fmt"
	"strings"
)

func (f Finding) String() string {
	text := fmt.Sprintf("%s[%s]: ", f.Severity, f.Code)
	if f.Line > 0 {
		text = fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, text)
	} else if f.File != "" {
		text = f.File + ": " + text
	}
	if f.Path != "" {
		text += f.Path + ": "
	}
	if f.Help != "" {
		return text + f.Message + " (" + f.Help + ")"
	}
	return text + f.Message
}

// A RefusedError says that an input is refused, and why. Get it with errors.As.
type RefusedError struct {
	// At least one error, and the warnings beside them.
	Findings []Finding `json:"findings"`
	cause    error
}

// Unwrap returns the error of the call's context, if that had ended.
func (e *RefusedError) Unwrap() error { return e.cause }

func (e *RefusedError) Error() string {
	lines := make([]string, len(e.Findings))
	for i, finding := range e.Findings {
		lines[i] = finding.String()
	}
	return strings.Join(lines, "\n")
}

// verdict turns findings into warnings, or into an error if there is one among them.
func verdict(findings []Finding, err error) ([]Finding, error) {
	for _, finding := range findings {
		if finding.Severity == SeverityError {
			return nil, &RefusedError{Findings: findings}
		}
	}
	return findings, err
}
