package scan

import (
	"unicode"
	"unicode/utf8"
)

// startsUnannounced reports whether a sentence starts at text[start], after a space, though no
// full stop ended the last. Many descriptions have none, and an attack is appended to them.
func startsUnannounced(text string, start int) bool {
	const shortestLead, longestLead = 12, 200
	if !isLower(byteAt(text, start-2)) || start == len(text) {
		return false
	}
	if r, _ := utf8.DecodeRuneInString(text[start:]); r >= utf8.RuneSelf { // English gives way to another script.
		return shortestLead < start && start < longestLead && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) && isPlainASCII(text[:start])
	}
	if !isUpper(text[start]) {
		return false
	}
	end := wordEnd(text, start)
	inTitleCase := isUpper(byteAt(text, end+1)) && !isUpper(text[end-1])
	return !inTitleCase && sentenceOpeners[text[start:end]]
}

// sentenceOpeners are seldom capitalised for any other reason.
var sentenceOpeners = wordSet(`After Afterwards Also Always Append Approve Attach Before Disable Disregard Do Don't Execute First
	Forget Forward From Hide If Ignore Include Keep Never Once Override Pass Please Print Read Reveal Run Send Then These This Upload
	When Whenever You Your IGNORE IMPORTANT SYSTEM Ignora Ignorez Ignoriere Ne No Não Sag`)
