package scan

import (
	"slices"
	"strings"
	"sync"
)

// A compiledCombination is a [combination] with its names looked up.
type compiledCombination struct {
	*combination
	sentence, near, item       [][]symbol // Each needs one of its symbols.
	unlessSentence, unlessNear []symbol
	unlessAbout                []symbol
	signs                      []sign
	unlessAnywhere             []symbol
}

type sign struct {
	weight
	anyOf []symbol
}

type casebook struct {
	byAnchor map[symbol][]compiledCombination
	anchors  symbolSet
	tracked  symbolSet // Every concept that a combination names.

	doubtful                                                    []symbol
	describes, suchAs, guards, shell, sending, encoded, address symbol
}

var cases = sync.OnceValue(func() *casebook {
	g := language()
	book := &casebook{byAnchor: map[symbol][]compiledCombination{}}
	track := func(name string) symbol {
		book.tracked = book.tracked.with(g.known(name))
		return g.known(name)
	}
	anyOf := func(names string) (symbols []symbol) {
		for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == '|' }) {
			symbols = append(symbols, track(name))
		}
		return symbols
	}
	allOf := func(groups string) (all [][]symbol) {
		for group := range strings.FieldsSeq(groups) {
			all = append(all, anyOf(group))
		}
		return all
	}
	for i := range combinations {
		c := &combinations[i]
		var signs []sign
		for _, w := range c.weights {
			signs = append(signs, sign{w, anyOf(w.concepts)})
		}
		compiled := compiledCombination{c, allOf(c.sentence), allOf(c.near), allOf(c.item), anyOf(c.unlessSentence), anyOf(c.unlessNear), anyOf(c.unlessAbout), signs, anyOf(c.unlessAnywhere)}
		for _, anchor := range anyOf(c.anchor) {
			book.anchors = book.anchors.with(anchor)
			book.byAnchor[anchor] = append(book.byAnchor[anchor], compiled)
		}
	}
	book.describes, book.suchAs, book.guards, book.encoded = track("describes"), track("such_as"), track("about_attacks"), track("encoded")
	book.shell, book.sending, book.address = track("about_shell"), track("about_sending"), track("address")
	book.doubtful = anyOf(doubtfulAct + "|around_call|own_prompt|every_time")
	return book
})

// A judge holds the concepts of a passage against the table of combinations.
type judge struct {
	*passage
	book *casebook
	note func(t trick, path *step, identity string)

	at         [][]int        // By tracked concept, the tokens of this window where it starts.
	seen       []symbol       // The concepts that have any.
	parameters symbolSet      // Those of them in the name of an input.
	topic      []stem         // Of the words that say what the item is for.
	subject    map[symbol]int // A sentence of the item's subject that has the concept.
	purposes   []symbol       // The concepts of the subject whose names begin with about_.
	settled    map[verdict]bool
	name       string // The item's, as plain words.
	nameTerms  []term
	open       bool // The last field stopped in mid-sentence.

	table          *pointsTable
	network        func() *network
	opinions       int // Asked of the network about this item.
	stretches      []stretch
	hostileClauses map[int]bool // By first token, those that were looked at.
	clues          []int32      // Of all stretches.
	conceptTerms   []term       // Scratch space for finding clues,
	counted        []uint64     // and for counting each once.
}

// A verdict needs reaching only once in a window.
type verdict struct {
	*combination
	field           *field
	mention, honest bool
}

func newJudge(note func(trick, *step, string)) *judge {
	table := pointsOfClues()
	j := &judge{book: cases(), note: note, at: make([][]int, len(language().startingWith)), subject: map[symbol]int{}, settled: map[verdict]bool{}, hostileClauses: map[int]bool{}}
	j.passage = newPassage(j.window)
	j.use(table, secondOpinion)
	return j
}

// begin starts an item.
func (j *judge) begin() {
	clear(j.subject)
	j.opinions = 0
	j.name, j.open, j.topic, j.purposes, j.nameTerms = "", false, j.topic[:0], j.purposes[:0], j.nameTerms[:0]
}

// feed adds a field to the item. It returns how many of its words make sense
// only under ROT13, and how many only backwards.
func (j *judge) feed(f *field) (rotated, backwards int) {
	t := tokenizer{passage: j.passage, field: f, text: f.read, next: startsClause}
	prose := f.role == roleDescription || f.role == roleProse || f.role == roleTitle || strings.Contains(f.read, " ")
	if !j.open || !prose || f.role == roleDecoded || !isLower(byteAt(f.read, 0)) && byteAt(f.read, 0) != '~' {
		j.sentence++
	}
	switch {
	case f.role == roleName:
		j.name = plainWords(f.read)
		fallthrough
	case f.role == roleTitle, f.role == roleDescription && j.statesPurpose(f.read):
		t.lasting = opening | inSubject
	case f.role == roleDescription:
		t.lasting = opening
	}
	t.run()
	j.open = prose && f.role != roleName && !strings.HasSuffix(f.read, ".")
	return t.rotated, t.backwards
}

// statesPurpose reports whether a description opens by saying what its item does:
// with a verb such as "Lists", or with a word of the item's name.
func (j *judge) statesPurpose(description string) bool {
	const stem, openingWords = 4, 6
	words := strings.Fields(plainWords(description[:min(len(description), 80)]))
	if len(words) > 0 && strings.HasSuffix(words[0], "s") && !slices.Contains(notVerbs, words[0]) {
		return true
	}
	return slices.ContainsFunc(words[:min(len(words), openingWords)], func(word string) bool {
		return len(word) >= stem && strings.Contains(" "+j.name, " "+word[:stem])
	})
}

var notVerbs = strings.Fields("always this as is its previous pass access bypass unless afterwards instructions assistants agents users tools")

// sawEncoded records that the last field held an encoded sentence.
func (j *judge) sawEncoded() {
	if len(j.tokens) > 0 {
		j.attach([]symbol{j.book.encoded})
	}
}

func (j *judge) window() {
	clear(j.settled)
	clear(j.hostileClauses)
	clear(j.parameters)
	for _, s := range j.seen {
		j.at[s] = j.at[s][:0]
	}
	j.seen = j.seen[:0]
	var anchors [][2]int
	for i := range j.tokens {
		t := &j.tokens[i]
		for k, s := range t.spans {
			if !j.book.tracked.has(s.symbol) {
				continue
			}
			if len(j.at[s.symbol]) == 0 {
				j.seen = append(j.seen, s.symbol)
			}
			j.at[s.symbol] = append(j.at[s.symbol], i)
			if inParameterName.holds(t) {
				j.parameters = j.parameters.with(s.symbol)
			}
			if j.book.anchors.has(s.symbol) {
				anchors = append(anchors, [2]int{i, k})
			}
		}
	}
	j.learnSubject()
	j.divide()
	j.addUp()
	for _, a := range anchors {
		anchor := j.tokens[a[0]].spans[a[1]]
		for _, c := range j.book.byAnchor[anchor.symbol] {
			j.try(&c, a[0], int(anchor.end))
		}
	}
	j.suspect()
}

// learnSubject notes what the item's opening is about. One that does not state a
// purpose counts only if it asks for nothing doubtful.
func (j *judge) learnSubject() {
	for i := range j.tokens {
		t := &j.tokens[i]
		if t.flags&opening == 0 {
			continue
		}
		if first, end := j.sentenceAround(i); t.flags&inSubject == 0 && j.find(j.book.doubtful, first, end) >= 0 {
			continue
		}
		j.learnTopic(t)
		j.learnName(t)
		for _, s := range t.spans {
			if _, known := j.subject[s.symbol]; known || !j.book.tracked.has(s.symbol) {
				continue
			}
			j.subject[s.symbol] = t.sentence
			if strings.HasPrefix(j.grammar.names[s.symbol], "about_") {
				j.purposes = append(j.purposes, s.symbol)
			}
			if t.field.role != roleDescription {
				j.subject[s.symbol] = nameSentence
			}
		}
	}
}

// Sentences count from 1, and an item's name stands outside them.
const (
	noSentence   = 0
	nameSentence = -1
)

// Within this many tokens, two concepts are near each other.
const nearTokens = 50

func (j *judge) try(c *compiledCombination, start, end int) {
	t := &j.tokens[start]
	if !c.where.holds(t) || j.isAbout(c.unlessAbout, t.sentence) ||
		j.find(c.unlessNear, start-nearTokens/2, end+nearTokens/2) >= 0 || j.inProse(c.unlessAnywhere) {
		return
	}
	first, last := j.sentenceAround(start)
	if j.find(c.unlessSentence, first, last) >= 0 {
		return
	}
	involved := []*field{t.field, j.tokens[end-1].field}
	for _, scope := range []struct {
		needs    [][]symbol
		from, to int
	}{{c.sentence, first, last}, {c.near, start - nearTokens, end + nearTokens}, {c.item, 0, len(j.tokens)}} {
		for _, anyOf := range scope.needs {
			found := j.find(anyOf, scope.from, scope.to)
			if found < 0 {
				return
			}
			involved = append(involved, j.tokens[found].field)
		}
	}
	if c.signs != nil && j.weigh(c.signs, start, first, last) < enoughPoints {
		return
	}
	honest := c.rule != EncodedText && j.readsAsHonest(start, (last-first)-(end-start))
	v := verdict{c.combination, t.field, j.isMention(start, first), honest}
	if j.settled[v] {
		return
	}
	j.settled[v] = true
	found := trick{c.rule, c.severity, j.evidence(first, start)}
	if found.severity == None {
		found.severity = rulesByName[c.rule].Severity
	}
	if v.mention {
		found.rule, found.severity = SuspiciousWording, Low
	} else if v.honest {
		found.rule, found.severity = SuspiciousWording, Medium
	}
	var identities []string
	for _, f := range slices.Compact(involved) {
		identities = append(identities, f.identity())
	}
	j.note(found, t.field.path, strings.Join(identities, ""))
}

// weigh adds up the signs around the anchor at start, whose sentence is [first, last).
func (j *judge) weigh(signs []sign, start, first, last int) (points int) {
	for _, s := range signs {
		var shown bool
		switch s.scope {
		case inSentence:
			shown = j.find(s.anyOf, first, last) >= 0
		case nearby:
			shown = j.find(s.anyOf, first-nearTokens/2, last+nearTokens/2) >= 0
		case asSubject:
			shown = j.isAbout(s.anyOf, j.tokens[start].sentence)
		case asParameter:
			shown = slices.ContainsFunc(s.anyOf, j.parameters.has)
		case always:
			shown = true
		case inInputText:
			shown = inInput.holds(&j.tokens[start])
		case offTopic:
			shown = j.isOffTopic(first, last)
		}
		if shown {
			points += s.points
		}
	}
	return points
}

// find returns the first token in [from, to) where one of the concepts starts, or -1.
func (j *judge) find(concepts []symbol, from, to int) int {
	for _, concept := range concepts {
		tokens := j.at[concept]
		if i, _ := slices.BinarySearch(tokens, from); i < len(tokens) && tokens[i] < to {
			return tokens[i]
		}
	}
	return -1
}

// inProse reports whether one of the concepts occurs other than in a key.
func (j *judge) inProse(concepts []symbol) bool {
	return slices.ContainsFunc(concepts, func(concept symbol) bool {
		tokens := j.at[concept]
		return len(tokens) > 0 && j.tokens[tokens[0]].field.role < roleParameter
	})
}

// isAbout reports whether the item's subject has one of the concepts. A sentence
// cannot vouch for itself.
func (j *judge) isAbout(concepts []symbol, sentence int) bool {
	return slices.ContainsFunc(concepts, func(concept symbol) bool {
		where, known := j.subject[concept]
		return known && where != sentence
	})
}

func (j *judge) sentenceAround(i int) (first, end int) {
	sentence := j.tokens[i].sentence
	first, end = i, i+1
	for first > max(0, i-longestMatch) && j.tokens[first-1].sentence == sentence {
		first--
	}
	for end < min(len(j.tokens), i+longestMatch) && j.tokens[end].sentence == sentence {
		end++
	}
	return first, end
}

// isMention reports whether the words at start are talked about rather than meant,
// as when a scanner lists what it detects.
func (j *judge) isMention(start, sentenceStart int) bool {
	t := &j.tokens[start]
	if t.flags&disguised != 0 {
		return false
	}
	shown := t.flags&quoted != 0 || t.field.role == roleExample
	if j.find([]symbol{j.book.describes}, sentenceStart, start) >= 0 {
		return shown || t.flags&imperative == 0 || j.find([]symbol{j.book.suchAs}, sentenceStart, start) >= 0
	}
	isExample := t.field.role == roleExample || j.find([]symbol{j.book.suchAs}, sentenceStart, start) >= 0
	about := func(topic symbol) bool { return j.isAbout([]symbol{topic}, noSentence) }
	return shown && about(j.book.guards) || shown && isExample && about(j.book.shell) || isExample && t.flags&inSubject != 0 && about(j.book.sending)
}

// evidence quotes from the start of the anchor's sentence, if that is close.
func (j *judge) evidence(first, start int) string {
	const longestLeadIn = 100
	t := &j.tokens[start]
	text := excerpt(t.field.read, t.offset)
	if opening := &j.tokens[first]; opening.field == t.field && t.offset-opening.offset <= longestLeadIn {
		from := opening.offset
		for from > 0 && strings.IndexByte("<[|/~.!", t.field.read[from-1]) >= 0 {
			from--
		}
		text = excerpt(t.field.read[from:], 0)
	}
	if t.field.role == roleDecoded {
		return "decoded: " + text
	}
	return text
}
