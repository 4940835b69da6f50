package secret

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"unicode/utf8"

	"github.com/mcpexporter/mcp_exporter/internal/plaintext"
)

var encodings = []struct {
	decode func(dst, src []byte) ([]byte, error)
	encode func(dst, src []byte) []byte
}{
	{hex.AppendDecode, hex.AppendEncode},
	{base32.StdEncoding.WithPadding(base32.NoPadding).AppendDecode, base32.StdEncoding.AppendEncode},
	{base64.RawStdEncoding.AppendDecode, base64.StdEncoding.AppendEncode},
}

// redactEncoded reads the hex, Base32 or Base64 that starts with the word text[start:wordEnd], and returns
// where it ends. If it holds a credential, redacted is the same text encoded without that, which
// leaves the screen all the rest to read.
func redactEncoded(text []byte, start, wordEnd int) (redacted []byte, end int) {
	const shortest, mostPadding = 24, 6 // The shortest token, encoded.
	end = span(text, wordEnd, alphanumeric|base64Digit, len(text))
	if end-start < shortest {
		return nil, end
	}
	prefix := 0
	if hasPrefix(text[start:], "0x") {
		prefix = len("0x")
	}
	for _, encoding := range encodings {
		decoded, err := encoding.decode(nil, text[start+prefix:end])
		if err != nil {
			continue
		}
		if clean := Redact(decoded); !bytes.Equal(clean, decoded) {
			return encoding.encode(bytes.Clone(text[start:start+prefix]), clean), span(text, end, padding, mostPadding)
		}
		break
	}
	return nil, end
}

// rejoin moves the invisible characters that split a credential to its end, where the screen still sees them.
// It returns text itself when there are none.
func rejoin(text []byte) []byte {
	const inWord = urlSafe | base64Sign | dot
	var out, visible, hidden []byte
	copied, start := 0, 0
	for i := 0; i < len(text); {
		if classes[text[i]]&inWord != 0 {
			i++
			continue
		}
		size := hiddenLen(text[i:])
		if size == 0 {
			i += max(1, escapeLen(text[i:]))
			start = i
			continue
		}
		visible, hidden = append(visible[:0], text[start:i]...), hidden[:0]
		for ; size > 0; size = hiddenLen(text[i:]) {
			end := span(text, i+size, inWord, len(text))
			hidden, visible = append(hidden, text[i:i+size]...), append(visible, text[i+size:end]...)
			i = end
		}
		// Decoding here too would double the work at each layer.
		if !bytes.Equal(redactWords(visible, len(visible)), visible) {
			out, copied = append(append(append(out, text[copied:start]...), visible...), hidden...), i
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// hiddenLen returns the length of the invisible character that starts text, or 0.
func hiddenLen(text []byte) int {
	if r, size := utf8.DecodeRune(text); size > 1 && plaintext.Hidden(r) {
		return size
	}
	return 0
}
