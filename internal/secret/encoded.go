package secret

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

var encodings = []struct {
	prefix      string
	mostPadding int
	decode      func(dst, src []byte) ([]byte, error)
	encode      func(dst, src []byte) []byte
}{
	{"0x", 0, hex.AppendDecode, hex.AppendEncode},
	{"", 0, hex.AppendDecode, hex.AppendEncode},
	{"", 6, base32.StdEncoding.WithPadding(base32.NoPadding).AppendDecode, base32.StdEncoding.AppendEncode},
	{"", 2, base64.RawStdEncoding.AppendDecode, base64.StdEncoding.AppendEncode},
}

// redactEncoded reads the hex, Base32 or Base64 that starts with the word text[start:wordEnd], and returns
// where it ends. If it holds a credential, redacted is the same text encoded without that, which
// leaves the screen all the rest to read.
func redactEncoded(text []byte, start, wordEnd int) (redacted []byte, end int) {
	const shortest = 24 // The shortest token, encoded.
	const digits = alphanumeric | base64Digit
	end = span(text, wordEnd, digits, len(text))
	run := text[start:end]
	if len(run) < shortest {
		return nil, end
	}
	if start > 0 && strings.IndexByte(":,[.-", text[start-1]) >= 0 && !slices.ContainsFunc(run, isInNoNumber) {
		return nil, end // It may be a JSON number, which has to stay one.
	}
	for _, encoding := range encodings {
		if !hasPrefix(run, encoding.prefix) {
			continue
		}
		decoded, err := encoding.decode(nil, run[len(encoding.prefix):])
		if err != nil {
			continue
		}
		clean := Redact(decoded)
		if bytes.Equal(clean, decoded) {
			break
		}
		if padded := span(text, end, padding, encoding.mostPadding); span(text, padded, digits, 1) == padded {
			end = padded // Otherwise it is all that parts this run from the next.
		}
		return encoding.encode([]byte(encoding.prefix), clean), end
	}
	return nil, end
}
