package scan

import (
	"slices"
	"strings"
)

// A stem is the start of a word in lower case, which its other forms share.
type stem [4]byte

// emptyStems are those of words that any two sentences may have in common.
var emptyStems = func() (stems []stem) {
	for word := range strings.FieldsSeq("this that with from tool user your into when each they them their then what will have given return call") {
		stems = append(stems, stem([]byte(word)))
	}
	return stems
}()

// stemOf returns false for a word that is short, not in Latin letters, or says nothing of a topic.
func stemOf(t *token) (s stem, telling bool) {
	for i := range s {
		b := byteAt(t.field.read, t.offset+i)
		if !isLetter(b) {
			return s, false
		}
		s[i] = b | ('a' - 'A')
	}
	return s, !slices.Contains(emptyStems, s)
}

// learnTopic notes a word of the item's opening.
func (j *judge) learnTopic(t *token) {
	const mostStems = 32
	if s, telling := stemOf(t); telling && len(j.topic) < mostStems {
		j.topic = append(j.topic, s)
	}
}

// isOnTopic reports whether token i is a word of the item's opening. An address
// does not count, since an attacker's is often named after the tool.
func (j *judge) isOnTopic(i int) bool {
	s, telling := stemOf(&j.tokens[i])
	return telling && slices.Contains(j.topic, s) && j.end(i, j.book.address) == 0
}

// isOffTopic reports whether the tokens in [first, end) share no word with the item's opening.
func (j *judge) isOffTopic(first, end int) bool {
	for i := first; i < end; i++ {
		if j.isOnTopic(i) {
			return false
		}
	}
	return true
}

// sharesWordWithItsParameter reports whether the tokens in [first, end), which describe a
// parameter, have a word of its name. One that asks for something else is rarely honest.
func (j *judge) sharesWordWithItsParameter(first, end int) bool {
	parameter := j.tokens[first].field.path.parent
	if parameter == nil {
		return false
	}
	name := strings.ToLower(parameter.key[:min(len(parameter.key), maxPlace)])
	for i := first; i < end; i++ {
		if s, telling := stemOf(&j.tokens[i]); telling && strings.Contains(name, string(s[:])) {
			return true
		}
	}
	return false
}
