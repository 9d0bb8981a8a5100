package gpupool

import (
	"fmt"
	"strings"
)

// Severity says whether a finding stops the work.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// A Finding is one fault or doubt. It never holds a credential.
type Finding struct {
	// A stable name, such as "size-not-in-family".
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// The place in the input, such as "pools[0].sizes[1]".
	Path    string `json:"path"`
	Message string `json:"message"`
	Help    string `json:"help,omitempty"`
	// Known only for a File with a name.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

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
}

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
