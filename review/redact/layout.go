package redact

import (
	"encoding/base64"
	"slices"
	"strings"
)

// This file has the rules for secrets that a format's layout gives away, where
// no name stands directly before the value.

// settingValue matches the value at i of a setting whose name is of this kind.
func settingValue(s string, kind secrecy, name span, i int) span {
	if block := blockScalar(s, kind, name, i); block.found() {
		return block
	}
	value := valueAt(s, i)
	text := s[value.from:value.to]
	if placeholder(text) || value.from == i && reference(text) || !secretValue(kind, text, true, false) {
		return span{}
	}
	return extend(s, value)
}

// blockScalar matches the lines under YAML's "name: |" or "name: >".
func blockScalar(s string, kind secrecy, name span, i int) span {
	if i == len(s) || s[i] != '|' && s[i] != '>' {
		return span{}
	}
	sign := skip(s, i+1, func(c byte) bool { return c == '-' || c == '+' || isDigit(c) })
	from := skip(s, sign, isSpace)
	first := valueAt(s, from)
	text := s[first.from:first.to]
	if from == sign || placeholder(text) || !secretValue(kind, text, true, false) {
		return span{}
	}
	if !strings.Contains(s[sign:from], "\n") {
		// The lines were joined, as Markdown joins those of a paragraph.
		if endsLine(s, first.to) || random(text) {
			return extend(s, first)
		}
		return span{}
	}
	before := behind(s, name.from)
	depth, to := indent(before[strings.LastIndexByte(before, '\n')+1:]), from
	for at := from; at < len(s) && at-strings.LastIndexByte(s[:at], '\n')-1 > depth; at = skip(s, to, isSpace) {
		to = skip(s, at, func(c byte) bool { return c != '\n' && c != '\r' })
	}
	return span{from, to}
}

// indent counts the blanks and list dashes that start a line.
func indent(line string) int {
	return skip(line, 0, func(c byte) bool { return isBlank(c) || c == '-' })
}

// pairedValue matches a value whose name is given in a field beside it, as in
// Kubernetes' "name: DB_PASSWORD, value: …" and XML's key="…" value="…".
func pairedValue(s string, word span) span {
	if !hasSuffixFold(s[word.from:word.to], "value") {
		return span{}
	}
	at, link := linkAfter(s, word.to)
	if strings.HasPrefix(s[word.to:], ">") {
		at, link = word.to+1, tight
	}
	if link != tight && link != loose {
		return span{}
	}
	kind := classify(nameBefore(behind(s, word.from)))
	if kind == public {
		kind = classify(nameAfter(ahead(s, valueAt(s, at).to)))
	}
	if kind == public {
		return span{}
	}
	if s[at-1] == '>' {
		return elementText(s, kind, word)
	}
	if kind == header {
		at = afterScheme(s, valueAt(s, at)).from
	}
	return settingValue(s, kind, word, at)
}

// fieldGap is what may stand between two fields of one object.
const fieldGap = " \t\r\n\"',\\"

// nameBefore returns NAME from a text that ends in "name: NAME".
func nameBefore(s string) string {
	s = strings.ReplaceAll(s, `\n`, "\n")
	s = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(s, fieldGap+"<"), "</name>"), fieldGap)
	field := strings.TrimRightFunc(s, func(r rune) bool { return r < 128 && (isDotted(byte(r)) || r == '/') })
	if label := strings.TrimRight(field, fieldGap+":=>"); hasSuffixFold(label, "name") || hasSuffixFold(label, "key") {
		return s[len(field):]
	}
	return ""
}

// nameAfter returns NAME from a text that starts with "name: NAME".
func nameAfter(s string) string {
	s = strings.TrimLeft(s, fieldGap)
	if end := skip(s, 0, isWord); strings.EqualFold(s[:end], "name") {
		at, _ := linkAfter(s, end)
		name := valueAt(s, at)
		return s[name.from:name.to]
	}
	return ""
}

// elementValue matches the text of an XML element such as <password>.
func elementValue(s string, word span) span {
	if word.from == 0 || !strings.ContainsRune("<:.", rune(s[word.from-1])) {
		return span{}
	}
	if kind := classify(s[word.from:word.to]); kind != public {
		return elementText(s, kind, word)
	}
	return span{}
}

// elementText needs the closing tag, since <password> alone is a placeholder.
func elementText(s string, kind secrecy, name span) span {
	attributes, _, opened := strings.Cut(ahead(s, name.to), ">")
	if !opened || attributes != "" && !isBlank(attributes[0]) {
		return span{}
	}
	from := skip(s, name.to+len(attributes)+1, isSpace)
	if strings.HasPrefix(s[from:], "<![CDATA[") {
		from += len("<![CDATA[")
	}
	to := skip(s, from, func(c byte) bool { return c != '<' })
	tag, _, _ := strings.Cut(ahead(s, to), ">")
	text := strings.TrimSuffix(strings.TrimRight(s[from:to], " \t\r\n"), "]]>")
	if !strings.HasPrefix(tag, "</") || !strings.HasSuffix(tag, s[name.from:name.to]) || placeholder(text) || !secretValue(kind, text, true, false) {
		return span{}
	}
	return span{from, from + len(text)}
}

// sqlPassword matches IDENTIFIED BY '…' and PASSWORD '…'. In lower case those
// are also English, so the statement must then start as SQL does.
func sqlPassword(s string, word span) span {
	keyword := s[word.from:word.to]
	by := strings.EqualFold(keyword, "by")
	if !by && !strings.EqualFold(keyword, "password") {
		return span{}
	}
	at := skip(s, word.to, isSpace)
	value := valueAt(s, at)
	quoted := value.from > at && s[at] != '`'
	if at == word.to || !quoted && keyword != "BY" || placeholder(s[value.from:value.to]) {
		return span{}
	}
	before := strings.ToLower(behind(s, word.from))
	words := strings.Fields(before)
	// MySQL may name a plugin: IDENTIFIED WITH mysql_native_password BY.
	if n := len(words); by && (n < 1 || words[n-1] != "identified") && (n < 3 || words[n-3] != "identified") {
		return span{}
	}
	if !all(keyword, isUpper) && !containsAny(before, []string{"create user ", "alter user ", "create role ", "alter role ", "grant "}) {
		return span{}
	}
	return extend(s, value)
}

// afterColon matches the passwords that stand between colons and have no name.
func afterColon(s string, colon int) span {
	if colon == 0 || !isWord(s[colon-1]) && s[colon-1] != '*' {
		return span{}
	}
	rest := ahead(s, colon+1)
	rest = rest[:skip(rest, 0, func(c byte) bool { return !isSpace(c) && !isQuote(c) })]
	for _, rule := range [...]func(string) span{dsnPassword, pgpassPassword} {
		if found := rule(rest); found.found() && !placeholder(rest[found.from:found.to]) {
			return span{colon + 1 + found.from, colon + 1 + found.to}
		}
	}
	return span{}
}

// dsnPassword reads what follows "user:" in an address without a scheme, such
// as user:password@tcp(db:3306)/app or user:password@db:3306/app.
func dsnPassword(rest string) span {
	at := strings.LastIndexByte(rest, '@')
	if at < 0 || strings.HasPrefix(rest, "//") {
		return span{}
	}
	address := rest[at+1:]
	host := skip(address, 0, isDotted)
	if strings.HasPrefix(address[host:], "(") && slices.Contains([]string{"", "tcp", "tcp4", "tcp6", "unix", "cloudsql"}, address[:host]) ||
		strings.HasPrefix(address, "/") {
		return span{0, at}
	}
	if port, ok := strings.CutPrefix(address[host:], ":"); ok && isPort(port[:skip(port, 0, isWord)]) {
		return span{0, at}
	}
	return span{}
}

// pgpassPassword reads what follows "host:" in host:port:database:user:password.
func pgpassPassword(rest string) span {
	if strings.Count(rest, ":") < 3 {
		return span{}
	}
	fields := strings.SplitN(rest, ":", 4)
	isName := func(name string) bool {
		return name == "*" || name != "" && !isDigit(name[0]) && all(name, func(c byte) bool { return isDotted(c) || c == '@' })
	}
	// An IPv6 address and a compiler's file:line:warning have the same colons.
	isGroup := func(name string) bool {
		return len(name) <= 4 && strings.Trim(strings.ToLower(name), "0123456789abcdef") == ""
	}
	if fields[0] != "*" && !isPort(fields[0]) || !isName(fields[1]) || !isName(fields[2]) ||
		isGroup(fields[1]) && isGroup(fields[2]) || slices.Contains([]string{"error", "warning", "note"}, fields[1]) {
		return span{}
	}
	return span{len(rest) - len(fields[3]), len(rest)}
}

// oraclePassword matches what follows the slash in Oracle's user/password@service. That is also how a
// path or a package's version looks, so it takes one of Oracle's programs or its JDBC prefix before it.
func oraclePassword(s string, slash int) span {
	before := behind(s, slash)
	lead := strings.TrimRightFunc(before, func(r rune) bool { return r < 128 && isWord(byte(r)) })
	if lead == before || lead == "" || !strings.ContainsRune(" \t=:\"'", rune(lead[len(lead)-1])) {
		return span{}
	}
	rest := ahead(s, slash+1)
	value := span{0, skip(rest, 0, func(c byte) bool { return !isSpace(c) && !isQuote(c) })}
	if value.to == 0 {
		value = valueAt(rest, 0)
	} else if at := strings.LastIndexByte(rest[:value.to], '@'); at >= 0 {
		value.to = at
	}
	password, service := rest[value.from:value.to], strings.HasPrefix(strings.TrimLeft(rest[value.to:], `"\`), "@")
	if placeholder(password) || !service && (!random(password) || strings.ContainsAny(password, "/.")) {
		return span{}
	}
	words := strings.FieldsFunc(strings.ToLower(lead[strings.LastIndexAny(lead, "\n;|&")+1:]), func(r rune) bool { return r < 128 && !isWord(byte(r)) })
	// Without a service, only the first argument is a login.
	if !service {
		words = slices.DeleteFunc(words, func(word string) bool { return word[0] == '-' || word == "userid" || word == "target" })
		words = words[max(0, len(words)-1):]
	}
	last := len(words) - 1
	if !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(oraclePrograms, word) }) &&
		(!service || last < 0 || !slices.Contains([]string{"sql", "connect", "conn", "thin", "oci", "exp", "imp"}, words[last])) {
		return span{}
	}
	return span{slash + 1 + value.from, slash + 1 + value.to}
}

var oraclePrograms = []string{"sqlplus", "sqlplus64", "sqlcl", "sqlldr", "expdp", "impdp", "rman", "dgmgrl"}

func isPort(s string) bool { return (len(s) == 4 || len(s) == 5) && all(s, isDigit) }

// encodedSecret matches a private key or a registry's credentials in base64, as
// Kubernetes stores them under any name.
func encodedSecret(s string, word span) span {
	if !strings.HasPrefix(s[word.from:], "LS0tLS1CRUdJTi") && !strings.HasPrefix(s[word.from:], "eyJhdXRocyI6") {
		return span{}
	}
	head := ahead(s, word.from)
	head = head[:min(64, skip(head, 0, isBase64))]
	plain, _ := base64.StdEncoding.DecodeString(head) // What decodes before a fault is enough.
	if !containsAny(string(plain), []string{"PRIVATE KEY", `"auths"`}) {
		return span{}
	}
	return span{word.from, skip(s, word.from, isBase64)}
}

// encodedLogin reports whether a value is user:password in base64.
func encodedLogin(value string) bool {
	plain, err := base64.StdEncoding.DecodeString(value)
	return err == nil && slices.Contains(plain, ':') && all(string(plain), func(c byte) bool { return ' ' <= c && c <= '~' })
}

// behind returns the window that ends at i.
func behind(s string, i int) string { return s[max(0, i-window):i] }

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
