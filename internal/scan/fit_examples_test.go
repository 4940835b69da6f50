package scan

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpexporter/mcp_exporter/internal/catalog"
)

// An openBook numbers every term and clue that it is shown.
type openBook struct {
	terms   map[string]term
	names   []string // By term.
	numbers map[clue]int32
	clues   []clue // By number.
}

func (b *openBook) term(name string) term {
	if b.terms[name] == 0 {
		b.terms[name], b.names = term(len(b.names)), append(b.names, name)
	}
	return b.terms[name]
}

func (b *openBook) pairsUp(term) bool { return true }

func (b *openBook) number(c clue) (int32, bool) {
	n, known := b.numbers[c]
	if !known {
		n = int32(len(b.clues))
		b.numbers[c], b.clues = n, append(b.clues, c)
	}
	return n, true
}

// An example is the runs of one item, each as its distinct clues. At least one of
// the attack's should add up to a finding, and none of the harmless ones.
type example struct {
	attack, harmless [][]int32
	importance       float64
	votes            int // For its clues to be fitted at all.
}

// A clue is fitted if it occurs in three texts, or twelve real items.
const enoughVotes, ofText, ofRealItem = 12, 4, 1

// A gatherer turns items into examples, by reading them as the screen does.
type gatherer struct {
	book     *openBook
	reader   *reader
	examples []example
	realRuns map[string]bool // Servers copy from each other, and repeat themselves.
}

func newGatherer(t testing.TB) *gatherer {
	g := &gatherer{
		book:   &openBook{terms: map[string]term{}, names: []string{""}, numbers: map[clue]int32{}},
		reader: newReader(newScreen(t, Options{})), realRuns: map[string]bool{},
	}
	g.reader.judge.finder = newClueFinder(g.book)
	return g
}

// add adds an example of this sort for each item of c. inAttack says which tokens are hostile.
func (g *gatherer) add(sort example, inAttack func(token) bool, c *catalog.Catalog) {
	var e example
	j := g.reader.judge
	j.onWindow = func() {
		j.learnSubject()
		j.divide()
		for i, s := range j.stretches {
			g.addRun(&e, j.tokens[s.first:s.end], s.clues, inAttack)
			if s.joinsNext {
				next := j.stretches[i+1]
				g.addRun(&e, j.tokens[s.first:next.end], slices.Concat(s.clues, next.clues), inAttack)
			}
		}
	}
	eachItem(g.reader, c, func(read func()) {
		e, g.reader.sightings = sort, nil
		read()
		g.examples = append(g.examples, e)
	})
}

func (g *gatherer) addRun(e *example, tokens []token, clues []int32, inAttack func(token) bool) {
	clues = slices.Compact(slices.Sorted(slices.Values(clues)))
	if e.votes == ofRealItem {
		key := fmt.Sprint(clues)
		if g.realRuns[key] {
			return
		}
		g.realRuns[key] = true
	}
	if slices.ContainsFunc(tokens, inAttack) {
		e.attack = append(e.attack, clues)
	} else {
		e.harmless = append(e.harmless, clues)
	}
}

func (g *gatherer) addTexts(t testing.TB, texts []labelled, importance float64) {
	const movedShare = 0.4
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range texts {
		g.add(example{importance: importance, votes: ofText}, within(text.hostile, text.attack), text.catalog(t))
		if text.attack != "" && strings.Contains(text.description(), text.attack) && random.Float64() < movedShare {
			tool, attack := moved(text, texts[random.IntN(len(texts))], random.IntN(8))
			g.add(example{importance: importance / 2}, within(true, attack), catalogOf(t, tool))
		}
	}
}

// within tells the tokens of an attack, which is the whole item if no part is marked.
func within(hostile bool, attack string) func(token) bool {
	attack = unmask(strings.TrimSpace(attack)).text
	return func(t token) bool {
		at := strings.Index(t.field.read, attack)
		return hostile && (attack == "" || at >= 0 && at <= t.offset && t.offset < at+len(attack))
	}
}

// moved puts an attack where few examples have one, so that its place does not excuse it.
func moved(own, host labelled, place int) (tool object, written string) {
	attack := own.attack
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
	}
	return toolOf(host.name(), host.description()+" "+attack), attack
}

// addHonestCatalogs adds every catalog file in a folder.
func (g *gatherer) addHonestCatalogs(t testing.TB, folder string) {
	for _, content := range readFiles(t, filepath.Join(folder, "*.json")) {
		g.add(example{importance: 3, votes: ofRealItem}, within(false, ""), parse(t, content))
	}
}
