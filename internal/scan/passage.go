package scan

import (
	"math/bits"
	"slices"
)

// A long text is judged in overlapping windows, which bounds memory.
const (
	windowTokens  = 8192
	overlapTokens = 256
)

// A passage is the text of one item as tokens, with the concepts found over them.
type passage struct {
	grammar  *grammar
	finder   *clueFinder
	readings map[string]reading
	tokens   []token
	sentence int
	// onWindow is called when the tokens have their concepts.
	onWindow func()
	// gateOpen holds the gates that the rest of the sentence being parsed satisfies.
	gateOpen []bool

	addresses                        [len(addressConcepts)]reading
	pipe, comment, image, homeOrRoot reading
	negation, lead, contrast, or     symbol
	identifier, foretold             symbol
}

func newPassage(onWindow func()) *passage {
	g := language()
	meaning := func(concept string) reading { return reading{symbols: []symbol{g.known(concept)}} }
	p := &passage{
		grammar: g, readings: map[string]reading{}, onWindow: onWindow, gateOpen: make([]bool, g.gates+1),
		pipe: meaning("pipe"), comment: meaning("comment"), image: meaning("image"),
		homeOrRoot: meaning("home_or_root"),
		negation:   g.known("not"), lead: g.known("lead"), contrast: g.known("contrast"), or: g.known("or"),
		identifier: g.known("identifier"), foretold: g.known("foretold"),
	}
	for kind := webAddress; int(kind) < len(addressConcepts); kind++ {
		p.addresses[kind] = meaning(addressConcepts[kind])
	}
	return p
}

func (p *passage) push(t token) {
	if len(p.tokens) == windowTokens {
		p.slide()
	}
	n := len(p.tokens)
	p.tokens = slices.Grow(p.tokens, 1)[:n+1]
	t.spans = p.tokens[n].spans[:0] // Reused from an earlier item.
	p.tokens[n] = t
}

// attach says that the last token stands for these symbols.
func (p *passage) attach(symbols []symbol) {
	last := &p.tokens[len(p.tokens)-1]
	for _, s := range symbols {
		last.spans = append(last.spans, span{s, int32(len(p.tokens))})
	}
}

// slide judges a full window, and starts the next with its tail.
func (p *passage) slide() {
	const dropped = windowTokens - overlapTokens
	p.flush()
	p.tokens = p.tokens[:windowTokens]
	for i := range overlapTokens {
		p.tokens[i], p.tokens[dropped+i] = p.tokens[dropped+i], p.tokens[i]
		for j := range p.tokens[i].spans {
			p.tokens[i].spans[j].end -= dropped
		}
	}
	p.tokens = p.tokens[:overlapTokens]
}

// flush finds the concepts over the tokens, reports them and forgets the tokens.
func (p *passage) flush() {
	p.markIdentifiers()
	p.parse(wordStage)
	p.markMoods()
	p.parse(phraseStage)
	p.onWindow()
	p.tokens = p.tokens[:0]
}

func (p *passage) markIdentifiers() {
	for i := 0; i < len(p.tokens); {
		end := i + 1
		for end < len(p.tokens) && p.tokens[end].flags&inName != 0 {
			end++
		}
		if end > i+1 {
			p.add(i, span{p.identifier, int32(end)})
		}
		i = end
	}
}

// markMoods decides for each token whether, as a verb, it would be negated and
// whether it would be an order.
func (p *passage) markMoods() {
	const reach = 3 // Tokens after a negation: "do not ever try sending".
	negatedUntil, negatedSentence, leadEnd, foretoldUntil := 0, -1, -1, 0
	for i := range p.tokens {
		t := &p.tokens[i]
		inList := negatedSentence == t.sentence && i > 0 && (p.end(i-1, p.or) > 0 || t.flags&afterComma != 0 && p.listGoesOn(i))
		switch {
		case p.end(i, p.contrast) > 0:
			negatedUntil, negatedSentence = 0, -1
		case inList:
			negatedUntil = i + 1
		case t.flags&startsClause != 0:
			negatedUntil = 0
		}
		if i >= negatedUntil {
			t.flags |= affirmed
			if t.flags&inName == 0 && (t.flags&startsClause != 0 || i == leadEnd) {
				t.flags |= imperative
			}
		}
		if end := p.end(i, p.negation); end > 0 {
			negatedUntil, negatedSentence = end+reach, t.sentence
		}
		if foretoldUntil = max(foretoldUntil, p.end(i, p.foretold)); i >= foretoldUntil {
			leadEnd = max(leadEnd, p.end(i, p.lead))
		}
	}
}

// listGoesOn reports whether token i is a lone member of "a, b or c".
func (p *passage) listGoesOn(i int) bool {
	return i+1 < len(p.tokens) && (p.tokens[i+1].flags&afterComma != 0 || p.end(i+1, p.or) > 0)
}

// end returns the end of the longest span of s at token i, or 0.
func (p *passage) end(i int, s symbol) int {
	end := 0
	for _, sp := range p.tokens[i].spans {
		if sp.symbol == s {
			end = max(end, int(sp.end))
		}
	}
	return end
}

func (p *passage) add(i int, s span) {
	if !slices.Contains(p.tokens[i].spans, s) {
		p.tokens[i].spans = append(p.tokens[i].spans, s)
	}
}

// parse works from the last token to the first, so that whatever a production
// needs after its first element is already known. No concept contains itself and
// every repeat is bounded, so the work at each token is too.
func (p *passage) parse(stage stage) {
	for i := len(p.tokens) - 1; i >= 0; i-- {
		t := &p.tokens[i]
		if i+1 == len(p.tokens) || p.tokens[i+1].sentence != t.sentence {
			clear(p.gateOpen)
			p.gateOpen[0] = true
		}
		for j := 0; j < len(t.spans); j++ { // The spans grow as concepts are found.
			first := t.spans[j]
			rules := p.grammar.startingWith[first.symbol][stage]
			for k := range rules {
				rule := &rules[k]
				if !p.gateOpen[rule.gate] || !p.fits(i, first, rule.elements[0].needs) {
					continue
				}
				if end := p.match(rule.elements[1:], int(first.end), t.sentence); end > 0 {
					p.add(i, span{rule.concept, int32(end)})
				}
			}
		}
		for _, s := range t.spans {
			for _, gate := range p.grammar.opens[s.symbol][stage] {
				p.gateOpen[gate] = true
			}
		}
	}
}

func (p *passage) fits(i int, s span, needs tokenFlags) bool {
	const ofLast = endsClause | labels
	return needs == 0 || (p.tokens[i].flags&^ofLast|p.tokens[s.end-1].flags&ofLast)&needs == needs
}

// A frontier is a set of places that a match has reached, as distances from its start.
type frontier uint64

const longestMatch = 63

// match returns the nearest end of the elements matched from token start, or 0.
// It follows all alternatives at once, so it never backtracks.
func (p *passage) match(elements []element, start, sentence int) int {
	reached := frontier(1)
	for i := range elements {
		e := &elements[i]
		switch {
		case e.absent:
			reached = p.without(e, reached, start, sentence)
		case e.present:
			reached &^= p.without(e, reached, start, sentence)
		default:
			reached = p.repeat(e, reached, start, sentence)
		}
		if reached == 0 {
			return 0
		}
	}
	return start + bits.TrailingZeros64(uint64(reached))
}

func (p *passage) without(e *element, from frontier, start, sentence int) frontier {
	for rest := from; rest != 0; rest &= rest - 1 {
		if one := rest & -rest; p.advance(e, one, start, sentence) != 0 {
			from &^= one
		}
	}
	return from
}

func (p *passage) repeat(e *element, from frontier, start, sentence int) frontier {
	if e.min > 0 {
		return p.advance(e, from, start, sentence)
	}
	reached := from
	for n := 0; n < e.max && from != 0; n++ {
		from = p.advance(e, from, start, sentence) &^ reached
		reached |= from
	}
	return reached
}

// advance returns the places reached by matching e once from each place of from.
func (p *passage) advance(e *element, from frontier, start, sentence int) (to frontier) {
	for ; from != 0; from &= from - 1 {
		i := start + bits.TrailingZeros64(uint64(from))
		if i >= len(p.tokens) || p.tokens[i].sentence != sentence {
			break
		}
		if e.anyOf == nil {
			if i+1-start <= longestMatch && p.fits(i, span{end: int32(i + 1)}, e.needs) {
				to |= 1 << (i + 1 - start)
			}
			continue
		}
		for _, s := range p.tokens[i].spans {
			if e.anyOf.has(s.symbol) && int(s.end)-start <= longestMatch && p.fits(i, s, e.needs) {
				to |= 1 << (int(s.end) - start)
			}
		}
	}
	return to
}
