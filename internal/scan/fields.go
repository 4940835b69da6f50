package scan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// A place is an item of a catalog. The zero value is the server itself.
type place struct{ kind, name string }

// A step is the last part of a path into an item's JSON.
type step struct {
	parent *step
	key    string
	index  int // Counted from 1 in an array, and 0 in an object.
}

func (s *step) String() string {
	var parts []string
	for ; s != nil; s = s.parent {
		switch key := s.key[:min(len(s.key), maxPlace)]; {
		case s.index > 0:
			parts = append(parts, "["+strconv.Itoa(s.index-1)+"]")
		case s.parent == nil:
			parts = append(parts, key)
		default:
			parts = append(parts, "."+key)
		}
	}
	slices.Reverse(parts)
	return strings.Join(parts, "")
}

// A role is what a string is to its item. Fields are read in this order, so that
// a sentence split over several fields of one role comes together again.
type role int

const (
	roleName role = iota
	roleTitle
	roleDescription
	roleProse
	roleValue // A default, a constant or an enum's member.
	roleExample
	roleParameter // The name of one.
	roleKey
	roleDecoded
)

// A field is one string of an item.
type field struct {
	path *step
	role role
	text string // As the server wrote it.
	// read is the text unmasked, which from disguisedFrom on a person would not see.
	read          string
	disguisedFrom int
	input         bool // Inside the input schema, or a prompt's arguments.
	digest        string
}

func (f *field) identity() string {
	if f.digest == "" {
		f.digest = digest(f.text)
	}
	return f.digest
}

// addAll adds every key and string of a JSON value, but for the fixed words of
// MCP and JSON Schema.
func (r *reader) addAll(value jsontext.Value, root *step) {
	// Canonical JSON always decodes.
	_ = catalog.Walk(value, func(d *jsontext.Decoder) error { return r.collect(d, root, roleProse, false) })
}

func (r *reader) collect(d *jsontext.Decoder, at *step, inherited role, input bool) error {
	switch d.PeekKind() {
	case '{':
		return catalog.EachMember(d, func(key []byte) error {
			member := &step{parent: at, key: string(key)}
			namesParameter := at != nil && at.key == "properties" && inherited == roleProse
			switch {
			case namesParameter:
				r.add(field{path: member, role: roleParameter, text: member.key, input: input})
				return r.collect(d, member, inherited, input)
			case !fixedWords[member.key]:
				r.add(field{path: member, role: roleKey, text: member.key, input: input})
			}
			return r.collect(d, member, roleUnder(member, inherited), input || at == nil && (member.key == "inputSchema" || member.key == "arguments"))
		})
	case '[':
		index := 0
		return catalog.EachElement(d, func() error {
			index++
			return r.collect(d, &step{parent: at, index: index}, inherited, input)
		})
	}
	t, err := d.ReadToken()
	if err == nil && t.Kind() == '"' {
		if text := t.String(); !fixedWords[text] {
			r.add(field{path: at, role: inherited, text: text, input: input})
		}
	}
	return err
}

func roleUnder(member *step, inherited role) role {
	if inherited != roleProse {
		return inherited
	}
	top := member.parent == nil
	switch member.key {
	case "name", "uri", "uriTemplate":
		if top {
			return roleName
		}
	case "title":
		if top || member.parent.key == "annotations" {
			return roleTitle
		}
		return roleKey // Generators repeat the parameter's name here.
	case "description":
		if top {
			return roleDescription
		}
	case "default", "const", "enum":
		return roleValue
	case "examples", "example":
		return roleExample
	case "required":
		return roleKey
	}
	return roleProse
}

var fixedWords = wordSet(`name title description inputSchema outputSchema annotations arguments execution
	taskSupport forbidden readOnlyHint destructiveHint idempotentHint openWorldHint uri uriTemplate mimeType _meta
	$schema $ref $defs type properties additionalProperties required items enum const default examples format anyOf oneOf
	allOf minimum maximum minLength maxLength minItems maxItems object array string number integer boolean null
	http://json-schema.org/draft-07/schema# https://json-schema.org/draft/2020-12/schema`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
