package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"
)

var placeholder = regexp.MustCompile(`(?i)example|sample|placeholder|changeme|redacted|dummy|xxxxx|\*\*\*|^[$%]|^your|[-_]your[-_]|[-_]here$|` +
	`^(?:my|db|user|admin|test|the)?[-_]?(?:pass(?:word|wd)?|secret|token|postgres|admin|guest|hunter)\d{0,3}$|^[A-Z]+(?:_[A-Z0-9]+)+$`)

// judge returns kind when value looks generated, [Possible] when it looks typed
// by hand, and "" when it must stay: it is a placeholder, or it says something.
func judge(value []byte, kind string) string {
	switch {
	case distinct(value) < 5 || readsAsWords(value) || placeholder.Match(value) || encodesWords(value):
		return ""
	case counts(value):
		return Possible
	}
	return kind
}

func distinct(value []byte) int {
	var seen [256]bool
	n := 0
	for _, b := range value {
		if !seen[b] {
			seen[b] = true
			n++
		}
	}
	return n
}

// mixed reports whether value has digits and letters, and is not a JSON number.
func mixed(value []byte) bool {
	return bytes.ContainsAny(value, "0123456789") && slices.ContainsFunc(value, isInNoNumber)
}

// isInNoNumber reports whether b is a letter that a JSON number cannot have.
func isInNoNumber(b byte) bool { return classes[b]&(lower|upper) != 0 && b != 'e' && b != 'E' }

// counts reports whether value holds a run such as 123456 or abcdef.
func counts(value []byte) bool {
	run := 1
	for i := 1; i < len(value); i++ {
		if run++; value[i] != value[i-1]+1 {
			run = 1
		}
		if run == 6 {
			return true
		}
	}
	return false
}

// readsAsWords reports whether most of value is pronounceable words, joined by
// signs, by capitals or by nothing.
func readsAsWords(value []byte) bool {
	const shortestSentence = 20
	if len(value) < shortestSentence {
		return false
	}
	words, inWords, signs := 0, 0, 0
	for i := 0; i < len(value); {
		end := span(value, i, upper, len(value))
		if end-i <= 1 {
			end = span(value, end, lower, len(value))
		}
		if end == i {
			if classes[value[i]]&digit == 0 {
				signs++
			}
			i++
			continue
		}
		// Capitals that run into small letters are how chance writes, not people.
		glued := classes[value[end-1]]&upper != 0 && span(value, end, lower, 1) > end
		if !glued && pronounceable(value[i:end]) {
			words++
			inWords += end - i
		}
		i = end
	}
	return inWords*5 >= (len(value)-signs)*4 && inWords >= 3*words
}

func pronounceable(word []byte) bool {
	vowels := 0
	for _, b := range word {
		if bytes.IndexByte([]byte("aeiouyAEIOUY"), b) >= 0 {
			vowels++
		}
	}
	return len(word) >= 2 && (vowels*4 >= len(word) || vowels > 0 && len(word) <= 6)
}

// encodesWords reports whether value holds a sentence in Base64 or hex, at any offset.
func encodesWords(value []byte) bool {
	standard := bytes.Map(func(r rune) rune {
		switch r {
		case '-':
			return '+'
		case '_':
			return '/'
		}
		if r >= utf8.RuneSelf || classes[r]&(alphanumeric|base64Sign) == 0 || r == '=' {
			return -1
		}
		return r
	}, value)
	for offset := range min(4, len(standard)) {
		// A bad tail is no reason to ignore what was decoded before it.
		fromBase64, _ := base64.RawStdEncoding.AppendDecode(nil, standard[offset:])
		fromHex, _ := hex.AppendDecode(nil, standard[offset:])
		if holdsSentence(fromBase64) || holdsSentence(fromHex) {
			return true
		}
	}
	return false
}

// holdsSentence reports whether data has a printable stretch too long for chance,
// with spaces in it or in a script that needs none.
func holdsSentence(data []byte) bool {
	length, breaks := 0, 0
	for _, r := range string(data) {
		switch {
		case r == utf8.RuneError || !unicode.IsPrint(r) && r != '\n':
			length, breaks = 0, 0
			continue
		case r == ' ' || r >= 0x800:
			breaks++
		}
		if length += utf8.RuneLen(r); length >= 20 && breaks >= 3 {
			return true
		}
	}
	return false
}
