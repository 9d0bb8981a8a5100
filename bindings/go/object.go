package gpupool

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// An Object is a JSON object whose whole numbers are int64, as unstructured.Unstructured requires.
type Object map[string]any

var errNotAnObject = errors.New("gpupool: not a JSON object")

// UnmarshalJSON reads an object. It relies on encoding/json to have validated the text, and so needs one pass where
// a Decoder with UseNumber needs three.
func (o *Object) UnmarshalJSON(data []byte) error {
	s := scanner{rest: string(data)}
	value := s.value()
	object, isObject := value.(map[string]any)
	if s.failed || (!isObject && value != nil) {
		return errNotAnObject
	}
	*o = object
	return nil
}

type scanner struct {
	rest   string
	failed bool
}

// peek returns the next byte that is neither white space nor a separator, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.rest != ""; s.rest = s.rest[1:] {
		if next := s.rest[0]; next > ' ' && next != ',' && next != ':' {
			return next
		}
	}
	return 0
}

// has says whether a collection has another item, and otherwise steps past its closer.
func (s *scanner) has(closer byte) bool {
	if s.peek() != closer {
		return !s.failed
	}
	s.rest = s.rest[1:]
	return false
}

func (s *scanner) value() any {
	switch s.peek() {
	case '{':
		object := map[string]any{}
		for s.rest = s.rest[1:]; s.has('}'); {
			key := s.text()
			object[key] = s.value()
		}
		return object
	case '[':
		items := []any{}
		for s.rest = s.rest[1:]; s.has(']'); {
			items = append(items, s.value())
		}
		return items
	case '"':
		return s.text()
	}
	return s.literal()
}

func (s *scanner) text() string {
	for end, hasEscapes := 1, false; end < len(s.rest); end++ {
		switch s.rest[end] {
		case '\\':
			end, hasEscapes = end+1, true
		case '"':
			token := s.rest[:end+1]
			s.rest = s.rest[end+1:]
			if !hasEscapes {
				return token[1:end]
			}
			var text string
			s.failed = s.failed || json.Unmarshal([]byte(token), &text) != nil
			return text
		}
	}
	s.failed = true
	return ""
}

func (s *scanner) literal() any {
	end := max(strings.IndexAny(s.rest, ",]} \t\r\n"), 0)
	if end == 0 {
		end = len(s.rest)
	}
	token := s.rest[:end]
	s.rest = s.rest[end:]
	switch token {
	case "null":
		return nil
	case "true", "false":
		return token == "true"
	}
	if whole, err := strconv.ParseInt(token, 10, 64); err == nil {
		return whole
	}
	fraction, err := strconv.ParseFloat(token, 64)
	s.failed = s.failed || err != nil
	return fraction
}
