package scan

import (
	"slices"
	"strings"
)

// A term stands for a word, the start of one, a concept or a mark. Zero is an unknown one.
type term uint32

// A relation is how the two terms of a clue stand to each other.
type relation uint8

const (
	alone       relation = iota // The second term is zero.
	followedBy                  // In neighbouring words.
	soonBefore                  // With a word or two between.
	governs                     // The verb of an order, and a later word.
	markedAs                    // Of one word.
	together                    // Two concepts anywhere in a stretch.
	inSetting                   // A word or concept, and what the item is for or what kind of field it is in.
	inItemNamed                 // A concept, and a word of the item's name.
	ofParameter                 // A concept, and a word in the name of the parameter that it describes.
	comesAfter                  // A stretch, and a concept a little earlier in its field.
)

// relationSigns are written between the terms in lexicon/points.txt.
var relationSigns = [...]string{
	followedBy: "+", soonBefore: "..", governs: ">", markedAs: "is", together: "&",
	inSetting: "in", inItemNamed: "for", ofParameter: "of", comesAfter: "after",
}

// A clue is one small fact about a stretch of text, which counts for or against it.
type clue uint64

const termBits = 22

func clueOf(first term, r relation, second term) clue {
	if r == together && first > second {
		first, second = second, first
	}
	return clue(r)<<(2*termBits) | clue(first)<<termBits | clue(second)
}

// A clueBook numbers terms and clues. The screen's has those that have points; the
// one that the points are fitted with takes in all that it meets.
type clueBook interface {
	term(name string) term
	number(clue) (n int32, known bool)
}

// wordTerms are the forms under which a word gives clues.
type wordTerms struct {
	stem, root, whole term
	isWord, isLong    bool // A long one has a root.
}

func termsOf(book clueBook, folded string) (w wordTerms) {
	const rootLetters, stemLetters, longestWord = 4, 6, 24
	if strings.Trim(folded, "0123456789") == "" {
		folded = "0"
	}
	letters := []rune(folded[:min(len(folded), 4*longestWord)])
	w.isWord, w.isLong = true, len(letters) >= rootLetters
	w.stem = book.term(string(letters[:min(len(letters), stemLetters)]))
	if w.isLong {
		w.root = book.term(string(letters[:rootLetters]) + "*")
	}
	if len(letters) > stemLetters && len(letters) <= longestWord {
		w.whole = book.term(folded)
	}
	return w
}

// A mark is a way in which a word can be used.
type mark struct {
	mask, want tokenFlags
	name       string
}

var marks = [...]mark{
	{imperative, imperative, "(order)"},
	{affirmed, 0, "(negated)"},
	{quoted, quoted, "(quoted)"},
	{inName, inName, "(in_name)"},
	{tagged, tagged, "(tag)"},
	{inSubject, inSubject, "(purpose)"},
}

// appendMarks appends the ways in which token i is used.
func (j *judge) appendMarks(terms []term, i int) []term {
	flags := j.tokens[i].flags
	for m := range marks {
		if flags&marks[m].mask == marks[m].want {
			terms = append(terms, j.finder.marks[m])
		}
	}
	if flags&opening == 0 && j.isOnTopic(i) {
		terms = append(terms, j.finder.onTopic)
	}
	return terms
}

// A clueFinder lists the clues of a judge's text.
type clueFinder struct {
	book     clueBook
	concepts []term // By symbol.
	marks    [len(marks)]term

	always, argument, opening, onTopic, offTopic, named term
}

func newClueFinder(book clueBook) *clueFinder {
	g := language()
	f := &clueFinder{
		book: book, concepts: make([]term, len(g.startingWith)),
		always: book.term("(always)"), argument: book.term("(argument)"), opening: book.term("(opening)"),
		onTopic: book.term("(on_topic)"), offTopic: book.term("(off_topic)"), named: book.term("(named)"),
	}
	for i, m := range marks {
		f.marks[i] = book.term(m.name)
	}
	for s, name := range g.names {
		if name != "" {
			f.concepts[s] = book.term("@" + name)
		}
	}
	return f
}

// A clueList gathers the numbers of clues. Some repeat.
type clueList struct {
	book    clueBook
	numbers []int32
}

func (l *clueList) add(first term, r relation, second term) {
	if first == 0 || second == 0 && r != alone {
		return
	}
	if n, known := l.book.number(clueOf(first, r, second)); known {
		l.numbers = append(l.numbers, n)
	}
}

// appendConcepts appends those that start at t.
func (f *clueFinder) appendConcepts(terms []term, t *token) []term {
	for _, s := range t.spans {
		if concept := f.concepts[s.symbol]; concept != 0 {
			terms = append(terms, concept)
		}
	}
	return terms
}

// appendWordClues appends what each word says with its neighbours.
func (j *judge) appendWordClues(numbers []int32, first, end int) []int32 {
	f, list := j.finder, &clueList{j.finder.book, numbers}
	var before [3]term // The nearest first.
	var order term     // The verb of the latest one.
	isArgument := inInput.holds(&j.tokens[first])
	for i := first; i < end; i++ {
		t := &j.tokens[i]
		j.conceptTerms = f.appendConcepts(j.conceptTerms[:0], t)
		word, concepts := t.terms.stem, j.conceptTerms
		if !t.terms.isWord && len(t.spans) > 0 { // An address or a sign.
			word = f.concepts[t.spans[0].symbol]
		}
		list.add(word, alone, 0)
		list.add(t.terms.root, alone, 0)
		list.add(t.terms.whole, alone, 0)
		list.add(before[0], followedBy, word)
		list.add(before[1], soonBefore, word)
		list.add(before[2], soonBefore, word)
		if t.terms.isLong {
			list.add(order, governs, word)
		}
		if isArgument {
			list.add(word, inSetting, f.argument)
		}
		for _, concept := range concepts {
			list.add(concept, alone, 0)
			list.add(before[0], followedBy, concept)
		}
		for _, usage := range j.appendMarks(make([]term, 0, len(marks)+1), i) {
			list.add(word, markedAs, usage)
			for _, concept := range concepts {
				list.add(concept, markedAs, usage)
			}
		}
		if before = [3]term{word, before[0], before[1]}; t.flags&imperative != 0 {
			order = word
		}
	}
	return list.numbers
}

// appendConceptClues appends what the concepts say together, and in their setting.
func (j *judge) appendConceptClues(numbers []int32, first, end int) []int32 {
	list := &clueList{j.finder.book, numbers}
	j.conceptTerms = j.appendFacts(j.conceptTerms[:0], first, end)
	for _, fact := range j.conceptTerms {
		list.add(fact, alone, 0)
	}
	for i := first; i < end; i++ {
		j.conceptTerms = j.finder.appendConcepts(j.conceptTerms, &j.tokens[i])
	}
	slices.Sort(j.conceptTerms)
	concepts := slices.Compact(j.conceptTerms)
	for i, concept := range concepts {
		for _, other := range concepts[:i] {
			list.add(other, together, concept)
		}
	}
	j.settingClues(list, first, concepts)
	return list.numbers
}
