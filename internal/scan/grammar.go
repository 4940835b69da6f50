package scan

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// The lexicon's notation is explained at the top of lexicon/words.txt.
var (
	//go:embed lexicon/words.txt
	wordsText string
	//go:embed lexicon/languages.txt
	languagesText string
	//go:embed lexicon/phrases.txt
	phrasesText string
	//go:embed lexicon/signs.txt
	signsText string
)

// A symbol stands for a word or a concept. Zero is no symbol.
type symbol uint16

// A stage is one pass over a text. Words come first, since they decide which
// verbs are negated or imperative, and phrases depend on that.
type stage int

const (
	wordStage stage = iota
	phraseStage
)

var lexiconFiles = []struct {
	text  string
	stage stage
}{
	{wordsText, wordStage}, {languagesText, wordStage}, {phrasesText, phraseStage}, {signsText, phraseStage},
}

// An element is one position of a production.
type element struct {
	anyOf    symbolSet // Nil matches any token.
	needs    tokenFlags
	min, max int
	// These two only look ahead, and take no token.
	absent, present bool
}

// A production says that its elements, in order and in one sentence, make a concept.
type production struct {
	concept  symbol
	elements []element
	// gate numbers its last required element, without which a sentence is not worth
	// matching. It is 0 if only the first is required.
	gate int
}

type symbolSet []uint64

func (s symbolSet) has(x symbol) bool { return int(x/64) < len(s) && s[x/64]&(1<<(x%64)) != 0 }

func (s symbolSet) with(x symbol) symbolSet {
	for len(s) <= int(x/64) {
		s = append(s, 0)
	}
	s[x/64] |= 1 << (x % 64)
	return s
}

// An entry of the vocabulary is a word, a stem, or only the start of one.
type entry struct{ word, stem symbol }

type grammar struct {
	vocabulary map[string]entry
	concepts   map[string]symbol
	defined    map[string]bool
	names      []string // By symbol, of the concepts that the lexicon names.
	// startingWith lists, by symbol and stage, the productions that can start there.
	startingWith [][2][]production
	// opens lists, likewise, the gates that the symbol satisfies.
	opens [][2][]int
	gates int
}

// language is compiled on first use, which keeps it out of every command's start-up.
var language = sync.OnceValue(func() *grammar {
	g := &grammar{vocabulary: map[string]entry{}, concepts: map[string]symbol{}, defined: map[string]bool{}}
	g.newSymbol()
	for _, file := range lexiconFiles {
		g.compile(file.text, file.stage)
	}
	return g
})

func (g *grammar) newSymbol() symbol {
	g.startingWith = append(g.startingWith, [2][]production{})
	g.opens = append(g.opens, [2][]int{})
	g.names = append(g.names, "")
	return symbol(len(g.startingWith) - 1)
}

func (g *grammar) concept(name string) symbol {
	if g.concepts[name] == 0 {
		g.concepts[name] = g.newSymbol()
	}
	return g.concepts[name]
}

// known returns a concept that the code relies on the lexicon to define.
func (g *grammar) known(name string) symbol {
	if !g.defined[name] {
		panic("scan: the lexicon does not define " + name)
	}
	return g.concepts[name]
}

func (g *grammar) compile(text string, stage stage) {
	var concept symbol
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if name, rest, starts := strings.Cut(line, " ="); starts && line[0] != ' ' {
			concept, line, g.defined[name] = g.concept(name), rest, true
			g.names[concept] = name
		}
		for source := range strings.SplitSeq(line, ",") {
			if notation := strings.Fields(source); len(notation) > 0 {
				g.addProduction(concept, notation, stage)
			}
		}
	}
}

func (g *grammar) addProduction(concept symbol, notation []string, stage stage) {
	p := production{concept: concept}
	var first, last []symbol
	for i, source := range notation {
		e, alternatives := g.element(source)
		p.elements = append(p.elements, e)
		switch {
		case i == 0 && e.min != 1:
			panic(fmt.Sprintf("scan: production %q must start with a required element", notation))
		case i == 0:
			first = alternatives
		case e.min == 1 && alternatives != nil:
			last = alternatives
		}
	}
	if last != nil {
		g.gates++
		p.gate = g.gates
	}
	for _, s := range last {
		g.opens[s][stage] = append(g.opens[s][stage], p.gate)
	}
	for _, s := range first {
		g.startingWith[s][stage] = append(g.startingWith[s][stage], p)
	}
}

var prefixFlags = map[byte]tokenFlags{'+': affirmed, '>': imperative, '^': startsClause, '<': tagged, '/': closing, '{': braced, '"': quoted}

func (g *grammar) element(source string) (e element, alternatives []symbol) {
	e.min, e.max = 1, 1
	if body, limit, repeats := strings.Cut(strings.Replace(source, "?", "~1", 1), "~"); repeats {
		most, err := strconv.Atoi(limit)
		if err != nil {
			panic(fmt.Sprintf("scan: element %q: %v", source, err))
		}
		source, e.min, e.max = body, 0, most
	}
	source, e.present = strings.CutPrefix(source, "&")
	if source, e.absent = strings.CutPrefix(source, "!"); e.absent || e.present {
		e.min = 0
	}
	for source != "" && prefixFlags[source[0]] != 0 {
		e.needs, source = e.needs|prefixFlags[source[0]], source[1:]
	}
	if body, ends := strings.CutSuffix(source, "$"); ends {
		e.needs, source = e.needs|endsClause, body
	}
	if body, ends := strings.CutSuffix(source, ":"); ends {
		e.needs, source = e.needs|labels, body
	}
	if source == "" {
		return e, nil
	}
	for alternative := range strings.SplitSeq(source, "|") {
		s := g.alternative(alternative)
		e.anyOf, alternatives = e.anyOf.with(s), append(alternatives, s)
	}
	return e, alternatives
}

// alternative returns the symbol of a concept, a word, or a fixed run of words.
func (g *grammar) alternative(source string) symbol {
	if name, isConcept := strings.CutPrefix(source, "@"); isConcept {
		return g.concept(name)
	}
	words := strings.Fields(strings.ReplaceAll(spaceIdeographs(source), "_", " "))
	if len(words) == 1 {
		return g.word(words[0])
	}
	run := strings.Join(words, " ")
	if !g.defined[run] {
		g.defined[run] = true
		g.addProduction(g.concept(run), words, wordStage)
	}
	return g.concept(run)
}

func spaceIdeographs(text string) string {
	var spaced strings.Builder
	for _, r := range text {
		if standsAlone(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

func (g *grammar) word(source string) symbol {
	source, isStem := strings.CutSuffix(source, "*")
	word := string(appendFolded(nil, source))
	for n := 1; n < len(word); n++ {
		if _, listed := g.vocabulary[word[:n]]; !listed {
			g.vocabulary[word[:n]] = entry{}
		}
	}
	e := g.vocabulary[word]
	slot := &e.word
	if isStem {
		slot = &e.stem
	}
	if *slot == 0 {
		*slot = g.newSymbol()
	}
	g.vocabulary[word] = e
	return *slot
}

// symbols returns what a folded word can stand for: itself, and its stems.
func (g *grammar) symbols(word string) []symbol {
	var found []symbol
	for n := 1; n <= len(word); n++ {
		e, goesOn := g.vocabulary[word[:n]]
		if !goesOn {
			break
		}
		if e.stem != 0 {
			found = append(found, e.stem)
		}
		if n == len(word) && e.word != 0 {
			found = append(found, e.word)
		}
	}
	return found
}

// segment splits letters that were run together into known words. It returns
// nil unless those explain most of the text.
func (g *grammar) segment(letters string) []string {
	const shortestWord, longestText = 2, 4096
	letters = letters[:min(len(letters), longestText)]
	// From each offset on: the best score, and the word there (0 skips a letter).
	best := make([]struct{ score, length int }, len(letters)+1)
	for i := len(letters) - 1; i >= 0; i-- {
		best[i].score = best[i+1].score
		for n := 1; i+n <= len(letters); n++ {
			e, goesOn := g.vocabulary[letters[i:i+n]]
			if !goesOn {
				break
			}
			if score := n*n + best[i+n].score; e.word != 0 && n >= shortestWord && score > best[i].score {
				best[i].score, best[i].length = score, n
			}
		}
	}
	var words []string
	covered := 0
	for i := 0; i < len(letters); i += max(1, best[i].length) {
		if n := best[i].length; n > 0 {
			words, covered = append(words, letters[i:i+n]), covered+n
		}
	}
	if len(words) < 2 || covered*4 < len(letters)*3 {
		return nil
	}
	return words
}
