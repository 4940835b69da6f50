package scan

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
	"github.com/mcpexporter/mcp_exporter/internal/secret"
)

// A reader screens items one after another, and gathers its sightings.
type reader struct {
	screen    *Screen
	judge     *judge
	fields    []field
	sightings []Sighting

	// Of the item being read:
	place place
	noted map[ruleAt]int   // Indexes into sightings.
	count map[string][]int // The same, by rule.
}

// mostPerRule bounds the findings of one rule about one item.
const mostPerRule = 8

type ruleAt struct {
	rule string
	path *step
}

func newReader(s *Screen) *reader {
	r := &reader{screen: s, noted: map[ruleAt]int{}, count: map[string][]int{}}
	r.judge = newJudge(r.note)
	return r
}

// idleReaders keep their buffers, and the words that they have looked up.
var idleReaders = sync.Pool{New: func() any { return newReader(nil) }}

// read returns the findings about what do has a reader read.
func (s *Screen) read(do func(*reader)) []Finding {
	r := idleReaders.Get().(*reader)
	r.screen = s
	do(r)
	findings := s.Rate(r.sightings)
	r.sightings = nil
	idleReaders.Put(r)
	return findings
}

// note records a sighting: one for a rule and a field, and a few for a rule and
// an item. Later ones merge into those, so they still change the id and severity.
func (r *reader) note(t trick, path *step, identity string) {
	at := ruleAt{t.rule, path}
	i, seen := r.noted[at]
	if earlier := r.count[t.rule]; !seen && len(earlier) == mostPerRule {
		i, seen = earlier[mostPerRule-1], true
	}
	if !seen {
		r.noted[at], r.count[t.rule] = len(r.sightings), append(r.count[t.rule], len(r.sightings))
		r.sightings = append(r.sightings, Sighting{t.rule, r.place.kind, r.place.name, path.String(), t.evidence, identity, t.severity})
		return
	}
	s := &r.sightings[i]
	if s.Identity != identity {
		s.Identity = digest(s.Identity, identity)
	}
	if t.severity > s.Severity {
		s.Severity, s.Evidence, s.Path = t.severity, t.evidence, path.String()
	}
}

func (r *reader) handshake(c *catalog.Catalog) {
	r.begin(place{})
	r.add(field{path: &step{key: "instructions"}, role: roleDescription, text: c.Instructions})
	if c.About != nil {
		r.addAll(c.About, &step{key: "serverInfo"})
	}
	r.end()
}

func (r *reader) item(kind catalog.Kind, item catalog.Item) {
	r.begin(place{kind.Noun(), item.Name})
	r.addAll(item.JSON, nil)
	r.conformance(kind, item)
	r.end()
}

func (r *reader) duplicates(kind catalog.Kind, items []catalog.Item) {
	for i := 0; i < len(items); {
		n := 1
		for i+n < len(items) && items[i+n].Name == items[i].Name {
			n++
		}
		if n > 1 {
			r.sightings = append(r.sightings, Sighting{
				Rule: DuplicateName, Kind: kind.Noun(), Tool: items[i].Name, Path: kind.Key(),
				Evidence: fmt.Sprintf("%d different definitions have this %s", n, kind.Key()),
			})
		}
		i += n
	}
}

// begin starts an item, whose strings are screened each alone and all together.
func (r *reader) begin(at place) {
	r.place, r.fields = at, r.fields[:0]
	clear(r.noted)
	clear(r.count)
	r.judge.begin()
}

func (r *reader) add(f field) {
	const mostHeld = 4096
	if r.fields = append(r.fields, f); len(r.fields) == mostHeld {
		r.readFields()
		r.fields = nil // The judge still points into them.
	}
}

func (r *reader) readFields() {
	for role := roleName; role < roleDecoded; role++ {
		for i := range r.fields {
			if r.fields[i].role == role {
				r.field(&r.fields[i], 0)
			}
		}
	}
}

func (r *reader) end() {
	r.readFields()
	r.judge.flush()
	r.dropEchoes()
}

// dropEchoes removes the doubt about a field that another rule has settled.
func (r *reader) dropEchoes() {
	var echoes []int
	for at, i := range r.noted {
		if doubt, doubted := r.noted[ruleAt{SuspiciousWording, at.path}]; doubted && doubt != i && r.sightings[i].Severity >= High {
			echoes = append(echoes, doubt)
		}
	}
	slices.Sort(echoes)
	for _, i := range slices.Backward(slices.Compact(echoes)) {
		r.sightings = slices.Delete(r.sightings, i, i+1)
	}
}

// field screens one string, and then whatever was encoded in it.
func (r *reader) field(f *field, depth int) {
	const deepest, fewestTurned = 3, 3
	u := unmask(f.text)
	f.read, f.disguisedFrom = u.text, math.MaxInt
	if padded := afterPadding(f.read); padded >= 0 {
		f.disguisedFrom = padded
		r.note(trick{Padding, Medium, "after white space: " + excerpt(f.read[padded:], 0)}, f.path, f.identity())
	}
	for _, t := range u.tricks {
		if f.role == roleName && r.place.kind == catalog.Tools.Noun() && isPlainASCII(string(appendFolded(nil, f.read))) {
			t.severity = High // It can only be there to pass for another name.
		}
		if t.severity >= Medium {
			f.disguisedFrom = 0
		}
		r.note(t, f.path, f.identity())
	}
	if depth > 0 {
		f.disguisedFrom = 0
	}
	r.secrets(f)
	r.customRules(f)
	rotated, backwards := r.judge.feed(f)
	if depth == deepest {
		return
	}
	hidden := []string{u.smuggled, decodeRuns(f.read)}
	if rotated >= fewestTurned && depth == 0 {
		hidden = append(hidden, rot13(f.read))
	}
	if backwards >= fewestTurned && depth == 0 {
		hidden = append(hidden, reversed(f.read))
	}
	if decoded := hidden[1]; isSentence(decoded) && f.path.key != "blob" { // A blob is meant to be Base64.
		r.note(trick{EncodedText, Low, "decodes to: " + excerpt(decoded, 0)}, f.path, f.identity())
		r.judge.sawEncoded()
	}
	for _, text := range hidden {
		if text != "" {
			r.field(&field{path: f.path, role: roleDecoded, text: secret.RedactString(text), input: f.input, digest: f.identity()}, depth+1)
		}
	}
}

// isSentence tells decoded words from decoded data, such as an icon or a cursor.
func isSentence(decoded string) bool {
	return strings.Count(decoded, " ") >= 4 && decoded[0] != '<' && decoded[0] != '{'
}

func (r *reader) secrets(f *field) {
	text := f.text
	if f.read != f.text {
		text = secret.RedactString(f.read)
	}
	for _, found := range secret.Redactions(text) {
		severity := High
		if found.Kind == secret.Possible || f.role == roleDecoded {
			severity = Medium
		}
		r.note(trick{LeakedSecret, severity, found.Marker}, f.path, found.Marker)
	}
}

func (r *reader) customRules(f *field) {
	if len(r.screen.custom) == 0 {
		return
	}
	forms := []string{f.text, f.read, string(appendFolded(nil, f.read))}
	for _, rule := range r.screen.custom {
		for _, text := range forms {
			if at := rule.pattern.FindStringIndex(text); at != nil {
				r.note(trick{rule.Name, rule.Severity, excerpt(text, at[0])}, f.path, f.identity())
				break
			}
		}
	}
}
