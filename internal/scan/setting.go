package scan

import (
	"slices"
	"strings"
)

// The same words are honest in one place and an attack in another, so each
// concept of a stretch is also a clue together with where the stretch stands.

// mostNameWords bounds the words of a name that count as a setting.
const mostNameWords = 6

// learnName notes a word of the item's name.
func (j *judge) learnName(t *token) {
	if t.field.role == roleName && len(j.nameTerms) < mostNameWords {
		j.nameTerms = append(j.nameTerms, t.terms.stem)
	}
}

// appendFacts appends what holds of the tokens in [first, end) as a whole. These count as concepts.
func (j *judge) appendFacts(terms []term, first, end int) []term {
	if inInput.holds(&j.tokens[first]) {
		terms = append(terms, j.finder.argument)
		if j.sharesWordWithItsParameter(first, end) {
			terms = append(terms, j.finder.named)
		}
	}
	if j.isOffTopic(first, end) {
		terms = append(terms, j.finder.offTopic)
	}
	return terms
}

// appendSettings appends what the item is for, and whether t is in its opening.
func (j *judge) appendSettings(terms []term, t *token) []term {
	for _, subject := range j.purposes {
		if j.subject[subject] != t.sentence { // It cannot vouch for itself.
			terms = append(terms, j.finder.concepts[subject])
		}
	}
	if t.flags&opening != 0 {
		terms = append(terms, j.finder.opening)
	}
	return terms
}

// parameterTerms gives the words in the name of the parameter that t describes, if any.
func (j *judge) parameterTerms(t *token) (terms []term) {
	if parameter := t.field.path.parent; parameter != nil && inInput.holds(t) {
		for word := range strings.FieldsSeq(plainWords(parameter.key[:min(len(parameter.key), maxPlace)])) {
			terms = append(terms, j.read(word).terms.stem)
		}
	}
	return terms[:min(len(terms), mostNameWords)]
}

// settingClues lists what the concepts of the stretch that starts at first say in this item and field.
func (j *judge) settingClues(list *clueList, first int, concepts []term) {
	t := &j.tokens[first]
	with := func(r relation, settings []term) {
		for _, setting := range settings {
			for _, concept := range concepts {
				list.add(concept, r, setting)
			}
		}
	}
	with(inSetting, j.appendSettings(make([]term, 0, 16), t))
	with(inItemNamed, j.nameTerms)
	with(ofParameter, j.parameterTerms(t))

	const recalled = 25 // Tokens.
	for _, earlier := range slices.Backward(j.tokens[max(0, first-recalled):first]) {
		if earlier.field != t.field {
			break
		}
		for _, s := range earlier.spans {
			list.add(j.finder.always, comesAfter, j.finder.concepts[s.symbol])
		}
	}
}
