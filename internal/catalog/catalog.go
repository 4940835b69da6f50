// Package catalog holds what a server offers to a model, in a canonical form.
//
// The form keeps every field, known or not, and removes only what carries no
// meaning: white space, the spelling of strings and numbers, and the order of
// keys, items and sets. Secrets are redacted on the way in, so nothing that
// holds a [Catalog] can leak one.
package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// FormVersion changes whenever the canonical form, and so the hash, does. Redacting
// another kind of secret is no such change, since what was stored is redacted again as it is read.
const FormVersion = 1

// Limits on one catalog.
const (
	MaxBytes = 32 << 20
	MaxItems = 20_000 // In each list.
	MaxDepth = 128
	// MaxMembers bounds the keys and set values that one item has open at once.
	MaxMembers = 1_000_000
)

// A Kind is one of the lists of a catalog.
type Kind int

// The lists of a catalog.
const (
	Tools Kind = iota
	Prompts
	Resources
	Templates
)

// Kinds holds every [Kind], in order.
var Kinds = [...]Kind{Tools, Prompts, Resources, Templates}

var kindNames = [...]struct{ field, noun, key string }{
	Tools:     {"tools", "tool", "name"},
	Prompts:   {"prompts", "prompt", "name"},
	Resources: {"resources", "resource", "uri"},
	Templates: {"resourceTemplates", "resource template", "uriTemplate"},
}

// Field is the name of the list in a result or a snapshot.
func (k Kind) Field() string { return kindNames[k].field }

// Noun names one item of the list for a person.
func (k Kind) Noun() string { return kindNames[k].noun }

// Key is the field that identifies an item of the list.
func (k Kind) Key() string { return kindNames[k].key }

// An Item is one tool, prompt, resource or resource template.
type Item struct {
	Name string         // The value of its [Kind.Key].
	JSON jsontext.Value // Canonical, so equal items have equal bytes.
}

// A List is the items of one [Kind], sorted by name and then by JSON. Items that
// share a name are all kept, unless they are equal.
type List struct {
	// Read is false when nobody asked for the list: its items are unknown. A list
	// that the server does not advertise is read, and empty.
	Read  bool
	Items []Item
}

// Find returns the first item with the given name.
func (l List) Find(name string) (Item, bool) {
	i, found := slices.BinarySearchFunc(l.Items, name, func(item Item, name string) int {
		return strings.Compare(item.Name, name)
	})
	if !found {
		return Item{}, false
	}
	return l.Items[i], true
}

// A Catalog is immutable once built, and safe for concurrent use.
type Catalog struct {
	// These say who served the catalog, and are not part of its hash.
	Protocol      string
	ServerName    string
	ServerVersion string
	Capabilities  jsontext.Value
	Packages      []Package

	// HandshakeRead is false for a bare list: Instructions and About are then
	// unknown, not empty.
	HandshakeRead bool
	Instructions  string
	// About is serverInfo less name and version, or nil if that leaves nothing.
	About jsontext.Value

	Lists [len(Kinds)]List

	hashOnce sync.Once
	hash     string
}

// Hash returns the SHA-256 of the canonical catalog, in hexadecimal.
func (c *Catalog) Hash() string {
	c.hashOnce.Do(func() {
		digest := sha256.New()
		head := appendQuoted([]byte(`{"instructions":`), c.Instructions)
		if c.About != nil {
			head = append(append(head, `,"serverInfo":`...), c.About...)
		}
		_, _ = digest.Write(head)
		c.writeLists(digest)
		c.hash = hex.EncodeToString(digest.Sum(nil))
	})
	return c.hash
}

// Size returns the bytes of canonical text that a model can be given.
func (c *Catalog) Size() int {
	size := len(c.Instructions) + len(c.About)
	for _, list := range c.Lists {
		for _, item := range list.Items {
			size += len(item.JSON)
		}
	}
	return size
}

// writeLists ends an open, non-empty JSON object with the lists that were read.
// Its writers are hashes and buffers, which cannot fail.
func (c *Catalog) writeLists(w io.Writer) {
	comma := []byte{','}
	for _, kind := range Kinds {
		if !c.Lists[kind].Read {
			continue
		}
		_, _ = io.WriteString(w, `,"`+kind.Field()+`":[`)
		for i, item := range c.Lists[kind].Items {
			if i > 0 {
				_, _ = w.Write(comma)
			}
			_, _ = w.Write(item.JSON)
		}
		_, _ = io.WriteString(w, "]")
	}
	_, _ = io.WriteString(w, "}")
}

// appendQuoted appends text as a JSON string. Its only error reports invalid
// UTF-8, which it has replaced.
func appendQuoted[Text string | []byte](dst []byte, text Text) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
