package gpupool

import (
	"fmt"
	"io"
)

// Ptr returns a pointer to a value, for the fields in which zero is not the same as unset.
func Ptr[T any](value T) *T { return &value }

// A Credential is secret text. It prints as <redacted>; JSON and string(c) show it.
type Credential string

// Format hides the text from every verb of package fmt.
func (Credential) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "<redacted>") }

// File returns the request as a file, for the methods that take files.
func (r Request) File() (File, error) {
	content, err := marshal(r.sendable())
	return File{Content: content}, err
}

// sendable has an empty list of pools for a nil one, which would read as a missing key.
func (r Request) sendable() Request {
	r.Pools = orEmpty(r.Pools)
	return r
}
