package secret

import (
	"bytes"
	"encoding/base64"
)

// redactBase64 reads the Base64 that starts with the word text[start:wordEnd], and returns where it ends.
// If it holds a credential, redacted is the same text encoded without that, which
// leaves the screen all the rest to read.
func redactBase64(text []byte, start, wordEnd int) (redacted []byte, end int) {
	const shortest = 24 // The shortest token, encoded.
	end = span(text, wordEnd, alphanumeric|base64Digit, len(text))
	if end-start < shortest {
		return nil, end
	}
	decoded, err := base64.RawStdEncoding.AppendDecode(nil, text[start:end])
	if err != nil {
		return nil, end
	}
	clean := Redact(decoded)
	if bytes.Equal(clean, decoded) {
		return nil, end
	}
	for range 2 {
		if hasPrefix(text[end:], "=") {
			end++
		}
	}
	return base64.StdEncoding.AppendEncode(nil, clean), end
}
