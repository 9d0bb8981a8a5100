package gpupool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrInvalidArgument is wrapped by the error of a call with a malformed argument other than a request or a file.
var ErrInvalidArgument = errors.New("gpupool: invalid argument")

type arguments map[string]any

// unmarshal reads an answer. The tests put one in its place that refuses a key which the types lack.
var unmarshal = json.Unmarshal

func call[T any](ctx context.Context, c *Composer, op string, args arguments) (T, error) {
	if c.prices != nil {
		args["prices"] = c.prices
	}
	result, _, err := send[T](func(call []byte) ([]byte, error) { return c.exchange(ctx, call) }, op, args)
	return result, err
}

// send makes one call of the module. Only a live operation answers with a step.
func send[T any](exchange func([]byte) ([]byte, error), op string, args arguments) (T, *step, error) {
	var answer struct {
		Result  T
		Refused []Finding
		Step    *step
		Invalid string
	}
	args["op"] = op
	if request, ok := args["request"].(Request); ok {
		args["request"] = request.sendable()
	}
	encoded, err := marshal(args)
	if err != nil {
		return answer.Result, nil, err
	} else if len(encoded) > mostCallBytes {
		return answer.Result, nil, ErrTooLarge
	}
	raw, err := exchange(encoded)
	if err != nil {
		return answer.Result, nil, err
	}
	switch err = unmarshal(raw, &answer); {
	case err != nil:
		return answer.Result, nil, fmt.Errorf("gpupool: reading the answer: %w", err)
	case answer.Refused != nil:
		err = &RefusedError{Findings: answer.Refused}
	case answer.Invalid != "":
		err = fmt.Errorf("%w: %s", ErrInvalidArgument, answer.Invalid)
	}
	return answer.Result, answer.Step, err
}

// marshal writes JSON whose strings are exactly the value's.
func marshal(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	// encoding/json writes this escape only in the place of a broken byte, which would change a password silently.
	if replacement := []byte(`\ufffd`); bytes.Contains(encoded, replacement) && bytes.Contains(bytes.ReplaceAll(encoded, []byte(`\\`), nil), replacement) {
		return nil, fmt.Errorf("%w: a string is not UTF-8", ErrInvalidArgument)
	}
	return encoded, nil
}

// orEmpty keeps a nil slice from being sent as null.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
