package scan

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed lexicon/points.txt
var pointsText string

// A pointsTable says what each clue adds to the suspicion of a text.
type pointsTable struct {
	terms   map[string]term
	numbers map[clue]int32
	points  []int16 // By number.
	paired  []bool  // By term.
	finder  *clueFinder
	// Most clues of a text have no points. A clear bit here says so without a look in the map.
	mayBeKnown [1 << filterBits / 64]uint64
}

const filterBits = 20

func (p *pointsTable) filter(c clue) (word *uint64, bit uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := uint64(c) * goldenRatio >> (64 - filterBits)
	return &p.mayBeKnown[hash/64], 1 << (hash % 64)
}

func (p *pointsTable) term(name string) term { return p.terms[name] }

func (p *pointsTable) pairsUp(t term) bool { return p.paired[t] }

func (p *pointsTable) number(c clue) (int32, bool) {
	if word, bit := p.filter(c); *word&bit == 0 {
		return 0, false
	}
	n, known := p.numbers[c]
	return n, known
}

// pointsOfClues is read on first use, which keeps it out of every command's start-up.
var pointsOfClues = sync.OnceValue(func() *pointsTable { return parsePoints(pointsText) })

func parsePoints(text string) *pointsTable {
	clues := strings.Count(text, "\n")
	p := &pointsTable{terms: make(map[string]term, clues/8), numbers: make(map[clue]int32, clues), paired: []bool{false}}
	termOf := func(name string) term {
		t := p.terms[name]
		if t == 0 {
			t = term(len(p.paired))
			p.terms[name], p.paired = t, append(p.paired, false)
		}
		return t
	}
	var words []string
	for line := range strings.Lines(text) {
		words = slices.AppendSeq(words[:0], strings.FieldsSeq(line))
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		points, err := strconv.ParseInt(words[len(words)-1], 10, 16)
		if err != nil {
			panic(fmt.Sprintf("scan: points %q: %v", line, err))
		}
		first, r, second := termOf(words[0]), alone, term(0)
		if len(words) > 2 {
			r, second = relation(slices.Index(relationSigns[:], words[1])), termOf(words[2])
		}
		if r == together {
			p.paired[first], p.paired[second] = true, true
		}
		c := clueOf(first, r, second)
		word, bit := p.filter(c)
		*word |= bit
		p.numbers[c] = int32(len(p.points))
		p.points = append(p.points, int16(points))
	}
	p.finder = newClueFinder(p)
	return p
}
