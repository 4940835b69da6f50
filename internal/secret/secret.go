// Package secret finds credentials in text and replaces them with markers.
//
// Redaction runs before the poisoning screen, so it must not be a place to hide
// things: a value that reads as words, or decodes to words, is never replaced.
// Nor is a documentation placeholder.
package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// Possible is the kind of a value that may be a credential or only an example
// of one. It is redacted all the same.
const Possible = "possible-credential"

const markerPrefix = "[redacted:"

// Marker returns the text that stands for a credential. It holds a short hash,
// so that a rotated credential is still seen as a change.
func Marker(kind, value string) string {
	sum := sha256.Sum256([]byte(value))
	return markerPrefix + kind + ":" + hex.EncodeToString(sum[:4]) + "]"
}

var markerPattern = regexp.MustCompile(regexp.QuoteMeta(markerPrefix) + `([a-z-]{1,32}):[0-9a-f]{8}\]`)

// A Redaction is a marker found in text.
type Redaction struct{ Marker, Kind string }

// Redactions returns the markers in text, in order.
func Redactions(text string) []Redaction {
	if !strings.Contains(text, markerPrefix) {
		return nil
	}
	var found []Redaction
	for _, m := range markerPattern.FindAllStringSubmatch(text, -1) {
		found = append(found, Redaction{Marker: m[0], Kind: m[1]})
	}
	return found
}

// A match is a credential at text[start:end]. The zero value is no match.
type match struct {
	start, end int
	kind       string
}

// Redact replaces each credential in text with its [Marker], inside Base64, Base32 and hex too.
// It returns text itself when there is none, never modifies it, is idempotent, keeps compact JSON valid
// and takes linear time.
func Redact(text []byte) []byte {
	var out []byte
	copied, decoded := 0, 0
	for i := 0; i < len(text); {
		if n := escapeLen(text[i:]); n > 0 {
			i += n
			continue
		}
		if classes[text[i]]&alphanumeric == 0 {
			i++
			continue
		}
		end := span(text, i, alphanumeric, len(text))
		m := matchToken(text, i)
		if m.kind == "" {
			m = matchAfterWord(text, i, end)
		}
		var replacement []byte
		if m.kind != "" {
			replacement = []byte(Marker(m.kind, string(text[m.start:m.end])))
		} else if i >= decoded {
			replacement, decoded = redactEncoded(text, i, end)
			m = match{start: i, end: decoded}
		}
		if replacement == nil {
			i = end
			continue
		}
		out = append(append(out, text[copied:m.start]...), replacement...)
		i, copied = m.end, m.end
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// RedactString is [Redact] for a string.
func RedactString(text string) string { return string(Redact([]byte(text))) }

// escapeLen returns the length of the JSON or percent escape that starts text,
// or 0. The letters of an escape are not part of the word that follows it.
func escapeLen(text []byte) int {
	switch {
	case len(text) < 2:
		return 0
	case text[0] == '%' && span(text, 1, hexDigit, 2) == 3:
		return 3
	case text[0] != '\\':
		return 0
	case text[1] == 'u' && span(text, 2, hexDigit, 4) == 6:
		return 6
	case strings.IndexByte(`\"bfnrt`, text[1]) >= 0:
		return 2
	}
	return 0
}

// A class is a set of bytes.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	hexDigit
	dash        // - and _
	base64Sign  // + / =
	base64Digit // + /
	padding     // =
	dot         // .
	punctuation // what else a password may hold inside a URL

	alphanumeric = lower | upper | digit
	urlSafe      = alphanumeric | dash
)

var classes = func() (table [256]class) {
	for c, members := range map[class]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		hexDigit: "0123456789abcdefABCDEF", dash: "-_", base64Sign: "+/=", base64Digit: "+/", padding: "=", dot: ".", punctuation: "!#$%*^~",
	} {
		for _, b := range []byte(members) {
			table[b] |= c
		}
	}
	return table
}()

// span returns where the run of at most limit bytes of class c from start ends.
func span(text []byte, start int, c class, limit int) int {
	end, stop := start, min(len(text), start+limit)
	for end < stop && classes[text[end]]&c != 0 {
		end++
	}
	return end
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
