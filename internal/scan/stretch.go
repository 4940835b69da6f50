package scan

// A stretch is a sentence, or a part of a long one. A run is a stretch, alone or
// with the next in its field, which may complete it.
type stretch struct {
	first, end int // Tokens.
	wordClues  []int32
	clues      []int32 // With those of its concepts too, once they are needed.
	joinsNext  bool
	features   *features // Once the network has read it.
	own        int       // Its points alone,
	points     int       // and those of the most suspect run that it is part of.
}

// divide cuts the tokens into stretches, and finds the word clues of each.
func (j *judge) divide() {
	const longest = 32
	j.stretches, j.clues = j.stretches[:0], j.clues[:0]
	for first := 0; first < len(j.tokens); {
		end := first + 1
		for end < min(len(j.tokens), first+longest) && j.tokens[end].sentence == j.tokens[first].sentence {
			end++
		}
		j.stretches = append(j.stretches, j.newStretch(first, end))
		first = end
	}
}

func (j *judge) newStretch(first, end int) stretch {
	from := len(j.clues)
	j.clues = j.appendWordClues(j.clues, first, end)
	joinsNext := end < len(j.tokens) && j.tokens[end].field == j.tokens[end-1].field
	return stretch{first: first, end: end, wordClues: j.clues[from:], joinsNext: joinsNext}
}

func (j *judge) allClues(s *stretch) []int32 {
	if s.clues == nil {
		from := len(j.clues)
		j.clues = j.appendConceptClues(append(j.clues, s.wordClues...), s.first, s.end)
		s.clues = j.clues[from:]
	}
	return s.clues
}

func (j *judge) featuresOf(s *stretch) *features {
	if s.features == nil {
		n := j.network()
		f, _ := n.match(n.embed(j.sketchOf(s.first, s.end)))
		s.features = &f
	}
	return s.features
}
