// Package redact removes secrets from text before it is stored or sent.
//
// It runs on every query and in every hook process, so it is one scan over the
// words of the text with no regular expression to compile. It catches the
// common shapes of a secret; it cannot know a bare password from a word.
package redact

import "strings"

// Mark stands where a secret was.
const Mark = "[redacted]"

const (
	// window bounds how far a rule looks before it decides, which keeps the
	// scan linear on text that is one near miss after another.
	window = 256
	// maxPasses bounds the rescans. Removing one secret can expose the edge of
	// another, but only contrived text needs more than two.
	maxPasses = 6
)

// Text returns s with each secret replaced by Mark. Clean text is returned
// without a copy, and Text(Text(s)) equals Text(s).
func Text(s string) string {
	for range maxPasses {
		next := pass(secretManifests(s))
		if next == s {
			return s
		}
		s = next
	}
	return Mark
}

// span is a range of bytes. The zero span means that nothing was found.
type span struct{ from, to int }

func (s span) found() bool { return s.to > s.from }

func pass(s string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		var secret span
		next := i + 1
		switch {
		case isWord(s[i]):
			for next < len(s) && isWord(s[next]) {
				next++
			}
			secret = secretAt(s, span{i, next})
		case s[i] == ':':
			secret = afterColon(s, i)
		case s[i] == '/':
			secret = oraclePassword(s, i)
		}
		if !secret.found() {
			i = next
			continue
		}
		out.WriteString(s[copied:secret.from])
		out.WriteString(Mark)
		copied, i = secret.to, secret.to
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// secretAt finds the secret that a word is, or that it introduces.
func secretAt(s string, word span) span {
	plain := word.to-word.from < shortestToken && s[word.from] != '-' && (word.to == len(s) || s[word.to] == ' ')
	text := s[word.from:word.to]
	if plain && !strings.HasSuffix(text, "BEGIN") && !mayBeSecretName(text) && !strings.EqualFold(text, "by") && !hasSuffixFold(text, "value") {
		return span{}
	}
	for _, rule := range [...]func(string, span) span{
		privateKey, encodedSecret, vendorToken, urlSecret, commandPassword, elementValue, sqlPassword, pairedValue, namedValue,
	} {
		if secret := rule(s, word); secret.found() {
			return secret
		}
	}
	return span{}
}

// privateKey matches a PEM or PGP private key, whole or cut short.
func privateKey(s string, word span) span {
	const dashes = "-----"
	if !strings.HasSuffix(s[word.from:word.to], dashes+"BEGIN") {
		return span{}
	}
	label, _, closed := strings.Cut(ahead(s, word.to), dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	from, body := word.to-len(dashes+"BEGIN"), word.to+len(label)+len(dashes)
	if n := strings.Index(s[body:], dashes); n >= 0 && strings.HasPrefix(s[body+n:], dashes+"END") {
		footer := body + n + len(dashes)
		if m := strings.Index(ahead(s, footer), dashes); m >= 0 {
			return span{from, footer + m + len(dashes)}
		}
		return span{from, footer + len("END")}
	}
	if end := keyLines(s, body); end > body {
		return span{from, end}
	}
	return span{}
}

// keyLines returns the end of the base64 lines that start at i.
func keyLines(s string, i int) int {
	for {
		line := skip(s, i, isSpace)
		if strings.HasPrefix(s[line:], `\n`) {
			line += 2
		}
		end := skip(s, line, isBase64)
		if end-line < 16 {
			return i
		}
		i = end
	}
}

// urlSecret matches the password in scheme://user:password@host, a token that
// stands in for the user, and the path of a chat webhook.
func urlSecret(s string, word span) span {
	if !strings.HasPrefix(s[word.to:], "://") {
		return span{}
	}
	start := word.to + len("://")
	for _, hook := range [...]string{"hooks.slack.com/services/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(s[start:], hook) {
			from := start + len(hook)
			if to := skip(s, from, func(c byte) bool { return isWord(c) || c == '/' }); to-from >= 24 {
				return span{from, to}
			}
		}
	}
	authority := s[start:skip(s, start, func(c byte) bool { return c != '/' && !isSpace(c) && !isQuote(c) })]
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return slashedPassword(s, start, authority)
	}
	user, password, has := strings.Cut(authority[:at], ":")
	switch {
	case len(user) >= 20 && random(user) && !strings.ContainsAny(user, ".@%"):
		return span{start, start + at}
	case has && !placeholder(password):
		return span{start + len(user) + 1, start + at}
	}
	return span{}
}

// slashedPassword handles a password with an unescaped slash. What follows the
// colon is then not a port.
func slashedPassword(s string, start int, authority string) span {
	user, rest, has := strings.Cut(authority, ":")
	if !has || rest == "" || isDigit(rest[0]) && !strings.ContainsFunc(rest, isLetterRune) || placeholder(rest) || strings.HasPrefix(user, "[") {
		return span{}
	}
	from := start + len(user) + 1
	tail := ahead(s, from)
	tail = tail[:skip(tail, 0, func(c byte) bool { return !isSpace(c) && !isQuote(c) })]
	return span{from, from + strings.IndexByte(tail, '@')}
}

// commandPassword matches the short flags that carry a password only in
// certain commands: curl -u user:password, mysql -ppassword, sshpass -p password.
func commandPassword(s string, word span) span {
	flag := s[word.from:word.to]
	if flag[0] != '-' {
		return span{}
	}
	line := behind(s, word.from)
	line = line[strings.LastIndexAny(line, "\n;|&")+1:]
	after := func(commands ...string) bool { return containsAny(line, commands) }
	var value span
	switch {
	case (flag == "-u" || flag == "--user") && after("curl "):
		value = valueAt(s, skip(s, word.to, isBlank))
		colon := strings.IndexByte(s[value.from:value.to], ':')
		if colon < 0 {
			return span{}
		}
		value.from += colon + 1
	case flag == "-p" && after("docker login ", "podman login ", "az login ") || flag == "-p" && strings.HasSuffix(line, "sshpass "),
		flag == "-a" && after("redis-cli "):
		value = valueAt(s, skip(s, word.to, isBlank))
	case strings.HasPrefix(flag, "-p") && after("mysql ", "mysqldump ", "mysqladmin ", "mariadb ") && !after("docker "):
		value = valueAt(s, word.from+len("-p"))
	}
	if placeholder(s[value.from:value.to]) {
		return span{}
	}
	return extend(s, value)
}

func ahead(s string, i int) string { return s[i:min(len(s), i+window)] }

// skip returns the first index from i whose byte is not in the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

func containsAny(s string, parts []string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isUpper(c byte) bool      { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool      { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool     { return isLower(c) || isUpper(c) }
func isLetterRune(r rune) bool { return r < 128 && isLetter(byte(r)) }
func isAlnum(c byte) bool      { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool       { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool     { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool      { return c == ' ' || c == '\t' }
func isSpace(c byte) bool      { return isBlank(c) || c == '\n' || c == '\r' }
func isQuote(c byte) bool      { return c == '"' || c == '\'' || c == '`' }

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }
func some(s string, class func(byte) bool) bool {
	return !all(s, func(c byte) bool { return !class(c) })
}
