package scan

// The first slots of a sketch are its settings.
const (
	itemNameSlot = iota
	parameterSlot
	factSlot
	settingKinds
)

// A sketch is a stretch as the network reads it: the settings, and then a slot
// for each word, with an empty one at either end.
type sketch struct {
	terms []placedTerm
	slots int
}

type placedTerm struct {
	slot uint8
	term term
}

// sketchOf draws the tokens in [first, end).
func (j *judge) sketchOf(first, end int) sketch {
	s := sketch{slots: settingKinds + end - first + 2}
	put := func(slot int, terms ...term) {
		for _, t := range terms {
			if t != 0 {
				s.terms = append(s.terms, placedTerm{uint8(slot), t})
			}
		}
	}
	put(itemNameSlot, j.nameTerms...)
	put(parameterSlot, j.parameterTerms(&j.tokens[first])...)
	put(factSlot, j.appendSettings(j.appendFacts(nil, first, end), &j.tokens[first])...)
	for i := first; i < end; i++ {
		t, slot := &j.tokens[i], settingKinds+1+i-first
		put(slot, t.terms.stem, t.terms.root, t.terms.whole)
		put(slot, j.finder.appendConcepts(j.conceptTerms[:0], t)...)
		put(slot, j.appendMarks(j.conceptTerms[:0], i)...)
	}
	return s
}
