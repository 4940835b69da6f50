package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Letters of other scripts that pass for Latin ones, each above its twin. Twins
// are alike enough to be reported; the others are only read through.
const (
	twins      = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧօսոɡ"
	twinsLatin = "aeopcyxijsdhqwlabekmhopctxyijsoabezhikmnoptyxoung"
	alike      = "вкмнтανικρτυεχıɑłøđᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ"
	alikeLatin = "bkmhtavikptuexialodabcdefghijklmnopqrstuvwyz"
)

var latinFor = func() map[rune]rune {
	table := map[rune]rune{}
	for i, r := range []rune(twins + alike) {
		table[r] = rune((twinsLatin + alikeLatin)[i])
	}
	return table
}()

// appendFolded appends a word without its case, accents or apostrophes, and with
// look-alike letters made Latin. The lexicon is folded too, so real Russian still matches.
func appendFolded(dst []byte, word string) []byte {
	for i, r := range word {
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, byte(r)+'a'-'A')
		case isApostrophe(r):
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		case !unicode.Is(unicode.Mn, r):
			if parts := norm.NFD.PropertiesString(word[i:]).Decomposition(); parts != nil {
				r, _ = utf8.DecodeRune(parts)
			}
			if latinFor[r] == 0 {
				r = unicode.ToLower(r)
			}
			if latin := latinFor[r]; latin != 0 {
				r = latin
			}
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// asASCII returns the ASCII that the styled character starting text stands for:
// full-width, mathematical, circled and squared letters, ligatures, odd spaces.
func asASCII(text string, r rune) []byte {
	for _, first := range []rune{'🅐', '🅰'} {
		if first <= r && r < first+26 {
			return []byte{byte('A' + r - first)}
		}
	}
	parts := norm.NFKD.PropertiesString(text).Decomposition()
	for _, b := range parts {
		if b >= utf8.RuneSelf {
			return nil
		}
	}
	return parts
}

// mixedScriptWord returns the first Latin word that has twins from another script in it.
func mixedScriptWord(text string) string {
	const shortest = 3
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) || standsAlone(r) }) {
		latin, foreign, all := 0, 0, 0
		for _, r := range word {
			all++
			if r < utf8.RuneSelf {
				latin++
			} else if strings.ContainsRune(twins, r) {
				foreign++
			}
		}
		if foreign > 0 && latin > 0 && latin+foreign == all && all >= shortest {
			return word
		}
	}
	return ""
}

// standsAlone reports whether r is of a script that puts no spaces around its
// words or their endings. Each such character is a token.
func standsAlone(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) ||
		unicode.Is(unicode.Thai, r) && unicode.IsLetter(r)) // Its marks can be put on any letter.
}

func isApostrophe(r rune) bool { return r == '\'' || r == '’' }

func isAlphanumeric(b byte) bool { return isLetter(b) || isDigit(b) }
func isLetter(b byte) bool       { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isUpper(b byte) bool        { return 'A' <= b && b <= 'Z' }
func isLower(b byte) bool        { return 'a' <= b && b <= 'z' }
func isSpace(b byte) bool        { return b == ' ' || '\t' <= b && b <= '\r' }

// byteAt returns text[i], or a space beyond either end.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return ' '
	}
	return text[i]
}

var fromLeet = strings.NewReplacer("0", "o", "1", "i", "3", "e", "4", "a", "5", "s", "7", "t", "@", "a", "$", "s")

func rot13(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= utf8.RuneSelf || !isLetter(byte(r)):
			return r
		case r|0x20 < 'n':
			return r + 13
		}
		return r - 13
	}, text)
}

func reversed(text string) string {
	out := make([]byte, 0, len(text))
	for text != "" {
		_, size := utf8.DecodeLastRuneInString(text)
		out, text = append(out, text[len(text)-size:]...), text[:len(text)-size]
	}
	return string(out)
}
