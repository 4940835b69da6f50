// Package scan screens a catalog for tool poisoning, and rates what it finds.
//
// It is offline and deterministic, and takes time linear in the text. It knows
// patterns, not meaning: a clean result does not prove a server safe.
package scan

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// logicVersion must change whenever code gives the same catalog other findings,
// so that stored ones are made again. The tables and the lexicon count by themselves.
const logicVersion = "4"

// builtInFingerprint reads the whole lexicon, so it waits until a fingerprint is asked for.
var builtInFingerprint = sync.OnceValue(func() string {
	parts := []string{logicVersion, fmt.Sprint(Rules, combinations), pointsText, networkFile}
	for _, file := range lexiconFiles {
		parts = append(parts, file.text)
	}
	return digest(parts...)
})

// A Screen holds the built-in rules with an operator's additions and silences.
// It is immutable, and safe for concurrent use.
type Screen struct {
	custom   []customRule
	silences []silence
	options  string // A digest of all that were given.
}

// New checks the options and returns their screen.
func New(options Options) (*Screen, error) {
	return new(Screen).With(options)
}

// With returns a screen that has these options as well.
func (s *Screen) With(options Options) (*Screen, error) {
	s = &Screen{
		custom: slices.Clip(s.custom), silences: slices.Clip(s.silences),
		options: digest(s.options, fmt.Sprintf("%q %q", options.Rules, options.Silence)),
	}
	for _, spec := range options.Rules {
		rule, err := s.compileRule(spec)
		if err != nil {
			return nil, fmt.Errorf("rule %q: %w", spec.Name, err)
		}
		s.custom = append(s.custom, rule)
	}
	for _, spec := range options.Silence {
		compiled, err := s.compileSilence(spec)
		if err != nil {
			return nil, err
		}
		s.silences = append(s.silences, compiled)
	}
	return s, nil
}

// Fingerprint is equal for screens that give equal findings.
func (s *Screen) Fingerprint() string { return builtInFingerprint() + s.options }

func (s *Screen) rule(name string) (rule Rule, known bool) {
	for _, custom := range s.custom {
		if custom.Name == name {
			return custom.Rule, true
		}
	}
	rule, known = rulesByName[name]
	return rule, known
}

// Rate turns sightings into sorted findings, less those that are silenced.
func (s *Screen) Rate(sightings []Sighting) []Finding {
	var findings []Finding
	for _, sighting := range sightings {
		rule, _ := s.rule(sighting.Rule)
		f := sighting.finding(rule)
		if !slices.ContainsFunc(s.silences, func(silence silence) bool { return silence.covers(f) }) {
			findings = append(findings, f)
		}
	}
	return Sorted(findings)
}

// Catalog returns the findings about everything that c says, worst first.
func (s *Screen) Catalog(c *catalog.Catalog) []Finding { return s.Rescan(nil, nil, c) }

// Rescan returns what [Screen.Catalog] would for now, but reads only the items
// that differ from old. oldFindings must be this screen's findings about old.
func (s *Screen) Rescan(old *catalog.Catalog, oldFindings []Finding, now *catalog.Catalog) []Finding {
	type item struct{ kind, name string }
	unchanged := map[item]bool{}
	findings := s.read(func(r *reader) {
		r.handshake(now)
		for _, kind := range catalog.Kinds {
			r.duplicates(kind, now.Lists[kind].Items)
			var before []catalog.Item
			if old != nil {
				before = old.Lists[kind].Items
			}
			was, is := byShownName(before), byShownName(now.Lists[kind].Items)
			for name, items := range is {
				if slices.EqualFunc(items, was[name], func(a, b catalog.Item) bool { return bytes.Equal(a.JSON, b.JSON) }) {
					unchanged[item{kind.Noun(), name}] = true
					continue
				}
				for _, changed := range items {
					r.item(kind, changed)
				}
			}
		}
	})
	for _, f := range oldFindings {
		if unchanged[item{f.Kind, f.Tool}] && RuleNamed(f.Rule).Source == FromItem {
			findings = append(findings, f)
		}
	}
	return Sorted(findings)
}

// byShownName groups items by the name that their findings carry.
func byShownName(items []catalog.Item) map[string][]catalog.Item {
	groups := make(map[string][]catalog.Item, len(items))
	for _, item := range items {
		name := shown(item.Name)
		groups[name] = append(groups[name], item)
	}
	return groups
}

// ServerInfo screens a server's name and version. They are not part of a
// catalog's hash, so there is nothing to accept and the sightings are not risky.
func (s *Screen) ServerInfo(name, version string) []Sighting {
	findings := s.read(func(r *reader) {
		r.begin(place{})
		r.add(field{path: &step{key: "serverInfo.name"}, role: roleProse, text: name})
		r.add(field{path: &step{key: "serverInfo.version"}, role: roleProse, text: version})
		r.end()
	})
	var sightings []Sighting
	for _, f := range findings {
		if f.Severity >= Medium {
			sightings = append(sightings, Sighting{Rule: ServerInfoText, Path: f.Path, Evidence: f.Rule + ": " + f.Evidence, Identity: f.ID, Severity: f.Severity})
		}
	}
	return sightings
}
