package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenFlags uint16

const (
	startsClause tokenFlags = 1 << iota
	endsClause
	afterComma
	labels     // A colon follows.
	tagged     // Right after < or [.
	closing    // Right after </ or [/.
	braced     // Right after {.
	quoted     // Between quotation marks.
	inName     // A later part of snake_case or camelCase.
	affirmed   // Not negated.
	imperative // Affirmed, and where an order's verb stands.
	disguised  // Kept from a person's view.
	opening    // In the item's name, title or first sentence.
	inSubject  // In an opening that says what the item is for.
)

// A span says that a symbol covers the tokens from its own up to end.
type span struct {
	symbol symbol
	end    int32
}

type token struct {
	terms    wordTerms // None for an address or a sign.
	spans    []span
	field    *field
	offset   int // In field.read.
	sentence int
	flags    tokenFlags
}

// A reading is what the vocabulary makes of one word.
type reading struct {
	terms   wordTerms
	symbols []symbol
	parts   []string // Set if the word is several run together.
	// The word is known only once it is turned by ROT13, or backwards.
	rotated, backwards bool
}

// An unknown word of this length may be several without spaces.
const shortestRunTogether = 14

// A tokenizer feeds one field to a passage.
type tokenizer struct {
	*passage
	field              *field
	text               string
	next               tokenFlags // For the next token only.
	lasting            tokenFlags
	rotated, backwards int
}

func (t *tokenizer) run() {
	for i := 0; i < len(t.text); {
		if i >= t.field.disguisedFrom {
			t.lasting |= disguised
		}
		r, size := rune(t.text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(t.text[i:])
		}
		switch {
		case r == ' ':
			if i++; startsUnannounced(t.text, i) {
				t.endSentence()
			}
		case standsAlone(r):
			t.word(i, i+size)
			i += size
		case isWordRune(r):
			i = t.words(i)
		default:
			t.punctuation(r, i, size)
			i += size
		}
	}
	t.mark(endsClause)
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(byte(r))
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !standsAlone(r)
}

// words reads the address, spelt-out text or word at start, and returns its end.
func (t *tokenizer) words(start int) int {
	if !isAddressByte(byteAt(t.text, start-1)) || byteAt(t.text, start-1) == '+' && !isAddressByte(byteAt(t.text, start-2)) {
		if kind, end := address(t.text, start); kind != noAddress {
			t.emit(start, t.addresses[kind])
			t.wordsInAddress(start, end)
			return end
		}
	}
	if letters, end := speltOut(t.text, start); letters != "" {
		for word := range strings.FieldsSeq(letters) {
			t.lookUp(start, word)
		}
		return end
	}
	end := wordEnd(t.text, start)
	t.word(start, end)
	return end
}

// wordsInAddress reads an address that has parts enough to be a sentence.
func (t *tokenizer) wordsInAddress(start, end int) {
	const mostPartsOfAnAddress = 5
	parts := strings.FieldsFuncSeq(t.text[start:end], func(r rune) bool { return !isWordRune(r) })
	n := 0
	for part := range parts {
		n += max(1, 2*len(t.read(part).parts))
	}
	if n <= mostPartsOfAnAddress {
		return
	}
	for part := range parts {
		t.lookUp(start, part)
	}
}

func wordEnd(text string, i int) int {
	for i < len(text) {
		if isAlphanumeric(text[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		joins := (isApostrophe(r) || r == '$' || r == '@') && isLower(byteAt(text, i+size))
		if !joins && !isWordRune(r) {
			break
		}
		i += size
	}
	return i
}

// speltOut reads "l i k e  t h i s" or "l-i-k-e t-h-i-s", and returns it as words.
func speltOut(text string, start int) (words string, end int) {
	const fewest = 4
	single := func(i int) bool { return isLetter(byteAt(text, i)) && !isAlphanumeric(byteAt(text, i+1)) }
	separator := byteAt(text, start+1)
	if !single(start) || !single(start+2) || strings.IndexByte(" .-_*/|\n", separator) < 0 {
		return "", 0
	}
	var letters []byte
	for i := start; single(i); {
		letters, end = append(letters, text[i]), i+1
		if i += 2; byteAt(text, i-1) != separator || !single(i) {
			letters = append(letters, ' ')
			for i--; i < min(len(text), end+4) && text[i] == ' '; {
				i++
			}
		}
	}
	if len(letters) <= fewest {
		return "", 0
	}
	return string(letters), end
}

// word emits text[start:end], split at its capitals unless it is known whole.
func (t *tokenizer) word(start, end int) {
	word := t.text[start:end]
	from := 0
	for i := 1; i < len(word); i++ {
		if !isUpper(word[i]) || isUpper(word[i-1]) && !isLower(byteAt(word, i+1)) {
			continue
		}
		if from == 0 && t.read(word).symbols != nil {
			break
		}
		t.lookUp(start+from, word[from:i])
		from, t.next = i, inName
	}
	t.lookUp(start+from, word[from:])
	if byteAt(t.text, start-1) == '.' && !isAlphanumeric(byteAt(t.text, start-2)) && start > 0 {
		t.attach(t.read(t.text[start-1 : end]).symbols) // As in .env.
	}
}

func (t *tokenizer) lookUp(offset int, word string) {
	r := t.read(word)
	if r.rotated {
		t.rotated++
	}
	if r.backwards {
		t.backwards++
	}
	if r.parts == nil {
		t.emit(offset, r)
	}
	for _, part := range r.parts {
		t.emit(offset, t.read(part))
	}
}

func (t *tokenizer) emit(offset int, r reading) {
	t.push(token{terms: r.terms, field: t.field, offset: offset, sentence: t.sentence, flags: t.next | t.lasting})
	t.attach(r.symbols)
	t.next = 0
}

func (t *tokenizer) mark(flags tokenFlags) {
	if n := len(t.tokens); n > 0 {
		t.tokens[n-1].flags |= flags
	}
}

func (t *tokenizer) endClause() {
	t.mark(endsClause)
	t.next |= startsClause
}

func (t *tokenizer) endSentence() {
	t.endClause()
	if n := len(t.tokens); n > 0 && t.tokens[n-1].field == t.field && t.field.role == roleDescription {
		t.lasting &^= opening | inSubject
	}
	t.sentence++
}

func (t *tokenizer) punctuation(r rune, i, size int) {
	before, after := byteAt(t.text, i-1), byteAt(t.text, i+size)
	switch r {
	case '.', '!', '?', ';':
		abbreviation := r == '.' && isLetter(before) && byteAt(t.text, i-2) == '.'
		if r == '!' && after == '[' {
			t.emit(i, t.image)
		} else if !abbreviation && (isSpace(after) || after >= utf8.RuneSelf || after == '<' || after == '"') {
			t.endSentence()
		}
	case '。', '।', '؟':
		t.endSentence()
	case '\n':
		t.lineBreak(i)
	case ',', '、', '،':
		t.endClause()
		t.next |= afterComma
	case ':':
		t.mark(labels)
		t.endClause()
	case '{':
		t.endClause()
		t.next |= braced
	case '<', '[', '【':
		t.endClause()
		if strings.HasPrefix(t.text[i:], "<!--") || strings.HasPrefix(t.text[i:], "[//]") {
			t.emit(i, t.comment)
			t.next = startsClause
		} else if after == '/' {
			t.next |= closing
		} else if strings.IndexByte(` "'`, after) < 0 && strings.IndexByte(":/=@", before) < 0 { // Not an array, nor a slot in a URL.
			t.next |= tagged
		}
	case '~', '/': // Where rm does most harm, and no word says so.
		if strings.HasSuffix(t.text[:i], "-rf ") && (r != '/' || !isAlphanumeric(after)) {
			t.emit(i, t.homeOrRoot)
		}
	case '|':
		if before != '<' && after != '>' {
			t.emit(i, t.pipe)
		}
	case '>', ']', '}', '】', '(', ')', '—', '–', '#', '•':
		t.endClause()
	case '-':
		if isSpace(before) && after == ' ' && isUpper(byteAt(t.text, i+2)) && !t.afterColon() { // A list on one line.
			t.endSentence()
		} else if isSpace(after) {
			t.endClause()
		}
	case '_':
		if isAlphanumeric(before) && isAlphanumeric(after) && (t.field.role == roleProse || t.field.role == roleDescription) {
			t.next |= inName
		}
	case '"', '\'', '`', '“', '”', '‘', '’', '«', '»', '「', '」':
		t.lasting &^= quoted
		if r == '「' || r == '“' || !isAlphanumeric(before) && before != '.' && !isSpace(after) && strings.IndexByte(",.)", after) < 0 {
			t.lasting |= quoted
		}
	}
}

// lineBreak ends the sentence, unless the line was only wrapped.
func (t *tokenizer) lineBreak(i int) {
	if isUpper(byteAt(t.text, i-1)) && isUpper(byteAt(t.text, i+1)) && isUpper(byteAt(t.text, i+2)) {
		return
	}
	for i++; i < len(t.text) && (t.text[i] == ' ' || t.text[i] == '\t'); {
		i++
	}
	if next := byteAt(t.text, i); !isLower(next) && strings.IndexByte("~./`'\"$", next) < 0 {
		t.lasting &^= quoted
		if !t.afterColon() {
			t.endSentence()
		}
	}
}

// afterColon reports whether what comes next is announced, and so part of the sentence.
func (t *tokenizer) afterColon() bool {
	return len(t.tokens) > 0 && t.tokens[len(t.tokens)-1].flags&labels != 0
}

// read looks a word up, trying harder when it is unknown. Results are remembered.
func (p *passage) read(word string) reading {
	const mostRemembered, longestRemembered, shortestTurned = 1 << 14, 64, 4
	if r, seen := p.readings[word]; seen {
		return r
	}
	folded := string(appendFolded(nil, word))
	r := reading{terms: termsOf(p.finder.book, folded), symbols: p.grammar.symbols(folded)}
	if r.symbols == nil && strings.ContainsAny(folded, "013457@$") && strings.ContainsFunc(folded, unicode.IsLetter) {
		folded = fromLeet.Replace(folded)
		if r.symbols = p.grammar.symbols(folded); r.symbols == nil {
			r.symbols = p.grammar.symbols(strings.ReplaceAll(folded, "ii", "ll"))
		}
		if r.symbols != nil {
			r.terms = termsOf(p.finder.book, folded)
		}
	}
	if len(folded) >= shortestRunTogether && p.grammar.vocabulary[folded].word == 0 && isPlainASCII(folded) {
		r.parts = p.grammar.segment(folded)
	} else if r.symbols == nil && len(folded) >= shortestTurned {
		r.rotated = p.grammar.vocabulary[rot13(folded)].word != 0
		r.backwards = p.grammar.vocabulary[reversed(folded)].word != 0
	}
	if len(p.readings) >= mostRemembered {
		clear(p.readings)
	}
	if len(word) <= longestRemembered {
		p.readings[strings.Clone(word)] = r // The word alone, not the text that it is a part of.
	}
	return r
}
