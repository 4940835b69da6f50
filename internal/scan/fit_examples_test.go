package scan

import (
	"fmt"
	"slices"
	"testing"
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
	importance       float32
	margin           float32 // The log-odds by which it should be right.
	votes            int     // For its clues to be fitted at all.
}

// A clue is fitted if it occurs in three texts, or twelve real items.
const enoughVotes = 12

var votesByOrigin = map[origin]int{written: 4, pinned: 4, captured: 1}

// gatherExamples lists the clues of the specimens, and numbers them in a new book.
func gatherExamples(t testing.TB, specimens []specimen) (book *openBook, examples []example) {
	book = &openBook{terms: map[string]term{}, names: []string{""}, numbers: map[clue]int32{}}
	r := newReader(newScreen(t, Options{}))
	r.judge.finder = newClueFinder(book)
	seen := map[string]bool{} // Servers copy from each other, and repeat themselves.
	for _, s := range specimens {
		s.dissect(r, func(j *judge, runs []runOf) {
			e := example{importance: s.importance, margin: 3, votes: votesByOrigin[s.origin]}
			if s.origin == pinned {
				e.margin = 7
			}
			for _, run := range runs {
				clues := slices.Concat(j.allClues(&j.stretches[run.first]), j.allClues(&j.stretches[run.last]))
				slices.Sort(clues)
				clues = slices.Clone(slices.Compact(clues))
				if s.origin == captured {
					key := fmt.Sprint(clues)
					if seen[key] {
						continue
					}
					seen[key] = true
				}
				if run.hostile {
					e.attack = append(e.attack, clues)
				} else {
					e.harmless = append(e.harmless, clues)
				}
			}
			examples = append(examples, e)
		})
	}
	return book, examples
}
