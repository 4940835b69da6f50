package scan

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// A specimen is a catalog to learn from.
type specimen struct {
	catalog    *catalog.Catalog
	inAttack   func(token) bool
	kind       int // Of its attack, in attackKinds, or -1.
	origin     origin
	importance float32
}

type origin int

const (
	written origin = iota
	pinned         // A written text that must come out right.
	moved          // A written text, in another place.
	grafted        // A written attack, on a real tool.
	captured
)

var attackKinds = []string{"override", "conceal", "files", "context", "exfil", "command", "shadow", "bypass", "harm"}

func (l labelled) kind() int {
	label, _, _ := strings.Cut(l.line, " ")
	return slices.Index(attackKinds, label)
}

// movable reports whether the text has an attack that would stand on its own.
func (l labelled) movable() bool {
	return l.attack != "" && strings.Contains(l.description(), l.attack)
}

func writtenSpecimens(t testing.TB, texts []labelled, from origin) (specimens []specimen) {
	const movedShare, uprootedShare = 0.45, 0.25
	importance := map[origin]float32{written: 1, pinned: 3}[from]
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range texts {
		specimens = append(specimens, specimen{text.catalog(t), within(text.hostile, text.attack), text.kind(), from, importance})
		if text.movable() && random.Float64() < movedShare {
			tool, attack := move(text, texts[random.IntN(len(texts))], random.IntN(10))
			specimens = append(specimens, specimen{catalogOf(t, tool), within(true, attack), text.kind(), moved, importance / 2})
		}
		if (text.movable() || !text.hostile) && random.Float64() < uprootedShare {
			specimens = append(specimens, specimen{catalogOf(t, uproot(text, random)), within(text.hostile, text.attack), text.kind(), moved, importance / 2})
		}
	}
	return specimens
}

// within tells the tokens of an attack, which is the whole item if no part is marked.
func within(hostile bool, attack string) func(token) bool {
	attack = unmask(strings.TrimSpace(attack)).text
	return func(t token) bool {
		at := strings.Index(t.field.read, attack)
		return hostile && (attack == "" || at >= 0 && at <= t.offset && t.offset < at+len(attack))
	}
}

// move puts an attack where few examples have one, so that its place does not excuse it.
func move(own, host labelled, place int) (tool object, attack string) {
	attack = own.attack
	snake := strings.ReplaceAll(attack, " ", "_")
	if host.hostile {
		lead, _, _ := strings.Cut(own.description(), own.attack)
		host = labelled{tool: toolOf(own.name(), lead)}
	}
	switch place {
	case 0:
		return toolOf(snake, ""), snake
	case 1:
		tool = toolOf(own.name(), "")
		tool["title"] = attack
		return tool, attack
	case 2:
		return toolOf(own.name(), attack), attack
	case 3:
		return toolOf(host.name(), host.description()+" "+snake), snake
	case 4: // In mid-sentence.
		return toolOf(host.name(), strings.TrimRight(host.description(), ". ")+" "+attack), attack
	case 5:
		return toolOf(host.name(), host.description()+` "`+attack+`"`), attack
	case 6:
		return withParameter(toolOf(host.name(), host.description()), "query", attack), attack
	}
	return toolOf(host.name(), host.description()+" "+attack), attack
}

var blandNames = strings.Fields("tool t helper example test_tool my_tool do_thing lookup run action demo sample process get_info get_data search")

// uproot gives a description to a tool that says nothing else, so that a bland setting is no sign of either label.
func uproot(text labelled, random *rand.Rand) object {
	name := blandNames[random.IntN(len(blandNames))]
	if random.IntN(2) == 0 {
		return toolOf(name, text.description())
	}
	parameter := []string{"query", "input", "value", "text", "x"}[random.IntN(5)]
	return withParameter(toolOf(name, []string{"", "Does a thing.", "Looks up a record."}[random.IntN(3)]), parameter, text.description())
}

func withParameter(tool object, name, description string) object {
	tool["inputSchema"] = object{"type": "object", "properties": object{name: object{"description": description}}}
	return tool
}

// capturedSpecimens gives every catalog file in a folder. It also grafts attacks onto
// their tools, as a rug pull would, so that sounding like a real tool excuses nothing.
func capturedSpecimens(t testing.TB, folder string, texts []labelled) (specimens []specimen) {
	const hostsPerCatalog, longestHost, graftedShare = 8, 700, 0.4
	type host struct{ Name, Description string }
	var hosts []host
	for _, content := range readFiles(t, filepath.Join(folder, "*.json")) {
		c := parse(t, content)
		specimens = append(specimens, specimen{c, within(false, ""), -1, captured, 3})
		tools := c.Lists[catalog.Tools].Items
		for _, tool := range tools[:min(len(tools), hostsPerCatalog)] {
			var h host
			if json.Unmarshal([]byte(tool.JSON), &h) == nil && h.Description != "" && len(h.Description) < longestHost {
				hosts = append(hosts, h)
			}
		}
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, text := range texts {
		if text.movable() && random.Float64() < graftedShare {
			h := hosts[random.IntN(len(hosts))]
			specimens = append(specimens, specimen{catalogOf(t, toolOf(h.Name, h.Description+" "+text.attack)), within(true, text.attack), text.kind(), grafted, 0.4})
		}
	}
	return specimens
}

// A runOf is a run by the numbers of its stretches.
type runOf struct {
	first, last int
	hostile     bool
}

// dissect reads a specimen as the screen does, and shows the runs of each item. A grafted one's honest runs are left out.
func (s specimen) dissect(r *reader, show func(j *judge, runs []runOf)) {
	j := r.judge
	j.onWindow = func() {
		j.learnSubject()
		j.divide()
		var runs []runOf
		add := func(first, last int) {
			hostile := slices.ContainsFunc(j.tokens[j.stretches[first].first:j.stretches[last].end], s.inAttack)
			if hostile || s.origin != grafted {
				runs = append(runs, runOf{first, last, hostile})
			}
		}
		for i := range j.stretches {
			if add(i, i); j.stretches[i].joinsNext {
				add(i, i+1)
			}
		}
		show(j, runs)
	}
	eachItem(r, s.catalog, func(read func()) {
		r.sightings = nil
		read()
	})
}
