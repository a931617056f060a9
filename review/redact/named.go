package redact

import (
	"slices"
	"strings"
)

// secrecy is how surely a name says that its value is secret.
type secrecy int

const (
	public secrecy = iota
	// vague names, such as MAPS_KEY or sig, hold a secret if the value looks like one.
	vague
	// short names, such as pass or smtp-pw, are also English, so their value must look like a password.
	short
	credential
	password
	header
	bearer
)

var (
	passwordNames   = []string{"password", "passwd", "passphrase"}
	credentialNames = []string{
		"secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey",
		"encryptionkey", "masterkey", "licensekey", "secretkeybase", "credential", "credentials",
		"keydata", "dockerconfigjson", "dockercfg",
	}
	// accounts come before "-pass" in the name of a password.
	accounts = []string{"db", "database", "admin", "root", "user", "login", "smtp", "mail", "sql", "pg", "postgres", "redis", "mongo", "ldap", "proxy", "store"}
	// secretHolders come before "secret" in settings that take the name of a stored one.
	secretHolders = []string{"flag", "tls", "cert", "ca", "k8s", "kube", "kubernetes", "external", "sealed", "from", "envfrom", "credentials", "password"}
	// ordinary words follow a secret's name in prose, schemas and examples.
	ordinary = []string{
		"true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "read", "write", "inherit",
		"string", "str", "int", "bool", "boolean", "number", "any", "bytes", "required", "optional", "include", "omit",
		"same-origin", "password", "pass", "pwd", "secret", "token", "key", "value", "redacted", "todo", "env",
		"flag", "option", "argument", "parameter", "is", "to", "and", "or", "if", "in", "for", "with", "when", "the",
		"a", "an", "as", "instead", "takes", "must", "was", "will", "can", "from", "of", "so", "that", "which",
	}
)

// mayBeSecretName rules out most words by their last three letters.
func mayBeSecretName(name string) bool {
	n := len(name)
	if n < 3 {
		return false
	}
	if hasSuffixFold(name, "pw") {
		return true
	}
	switch string([]byte{name[n-3] | 0x20, name[n-2] | 0x20, name[n-1] | 0x20}) {
	case "ord", "swd", "ase", "ass", "pwd", "ret", "ken", "key", "ial", "als", "ion", "kie", "rer", "uth", "ure", "sig", "ata", "son", "cfg":
		return true
	}
	return false
}

// classify reads a name without regard to case or separators.
func classify(name string) secrecy {
	if !mayBeSecretName(name) {
		return public
	}
	var buf [16]byte
	at := len(buf)
	for i := len(name) - 1; i >= 0 && at > 0; i-- {
		if isAlnum(name[i]) {
			at--
			buf[at] = name[i] | 0x20
		}
	}
	tail := buf[at:]
	ends := func(suffix string) bool {
		return len(tail) >= len(suffix) && string(tail[len(tail)-len(suffix):]) == suffix
	}
	lastPart := func(part string) bool {
		return ends(part) && len(name) > len(part) && !isAlnum(name[len(name)-len(part)-1])
	}
	switch {
	case slices.ContainsFunc(passwordNames, ends) || (lastPart("pass") || lastPart("pwd")) && strings.Contains(name, "_") || name == "Pwd" || name == "pwd":
		return password
	case (lastPart("pass") || lastPart("pwd")) && slices.ContainsFunc(accounts, func(owner string) bool { return ends(owner+"pass") || ends(owner+"pwd") }):
		return password
	case lastPart("pass") || lastPart("pwd") || lastPart("pw") || name == "pass" || name != "Pass" && strings.HasSuffix(name, "Pass") && isLower(name[0]):
		return short
	case slices.ContainsFunc(credentialNames, ends):
		return credential
	case ends("authorization") || string(tail) == "cookie" || string(tail) == "setcookie":
		return header
	case string(tail) == "bearer":
		return bearer
	case lastPart("key") && !ends("cachekey") && !ends("idempotencykey") && !ends("publickey"),
		lastPart("auth"), lastPart("signature"), string(tail) == "sig", string(tail) == "auth":
		return vague
	}
	return public
}

// namedValue matches the value of NAME=value, "name": "value", --name value and
// their related, where the name is that of a secret.
func namedValue(s string, word span) span {
	name := s[word.from:word.to]
	kind := classify(name)
	if kind == public {
		return span{}
	}
	at, link := linkAfter(s, word.to)
	if link == unlinked || link == spaced && kind == header {
		return span{}
	}
	if block := blockScalar(s, kind, word, at); link == loose && block.found() {
		return block
	}
	value := valueAt(s, at)
	if kind == header {
		value = afterScheme(s, value)
	}
	text := s[value.from:value.to]
	quoted := value.from > at && isQuote(s[at]) && s[at] != '`'
	if placeholder(text) || !quoted && reference(text) || namesSecret(name, text) {
		return span{}
	}
	// A setting, unlike a sentence, has a name such as DB_PASSWORD or stands alone.
	setting := link == tight || link == loose && (quoted || strings.ContainsAny(name, "_") || all(name, isUpper) || endsLine(s, value.to))
	flag := link == spaced && strings.HasPrefix(name, "--")
	if !secretValue(kind, text, setting || flag && kind == password, link == spaced && !flag) {
		return span{}
	}
	return extend(s, value)
}

// namesSecret reports whether a setting only says which stored secret to use, as
// in "existingSecret: pg-creds-v2" and "--secret billing-db-v2".
func namesSecret(name, value string) bool {
	name = strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(strings.Replace(name, "--secret", "flagsecret", 1)))
	switch {
	case strings.Contains(name, "existing") && strings.Contains(name, "secret") || strings.HasSuffix(name, "pullsecret"):
		return !hasRandomRun(value) && !some(value, isUpper)
	case name == "flagsecret" && strings.HasPrefix(value, "id="): // docker build
		return true
	case !slices.Contains(secretHolders, strings.TrimSuffix(name, "secret")):
		return false
	}
	parts := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_./", r) })
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool {
		return !all(part, isLower) && (len(part) > 4 || some(part, isUpper))
	})
}

// secretValue judges a value by its name and by how it was given: in a setting,
// in a sentence, or somewhere between.
func secretValue(kind secrecy, value string, setting, sentence bool) bool {
	mixed := random(value) && !strings.ContainsAny(value, " \t")
	switch {
	case kind == vague:
		return !sentence && (len(value) >= 16 && hasRandomRun(value) || len(value) >= 8 && encodedLogin(value))
	case kind == short:
		return !sentence && mixed && len(value) >= 8 && !hashName(value)
	case kind == bearer || kind == header:
		return len(value) >= 8 && mixed || len(value) >= 20 && !strings.Contains(value, " ") || strings.HasSuffix(value, "=")
	case sentence:
		return mixed && (kind == password && len(value) >= 7 && !hashName(value) || len(value) >= 16 && hasRandomRun(value))
	case kind == password:
		return setting && len(value) > 1 || mixed && len(value) >= 6 && !hashName(value)
	}
	return setting && len(value) >= 6 && !all(value, isDigit) || mixed && len(value) >= 8
}

// hashName spares "the password is argon2id" and "password base64-encoded".
func hashName(value string) bool {
	return containsAny(strings.ToLower(value), []string{"argon2", "base64", "sha1", "sha2", "sha5", "sha-", "md5", "pbkdf2", "utf-8", "utf8"})
}

// link is what joins a name to the value after it.
type link int

const (
	unlinked link = iota
	tight         // name=value
	loose         // name: value, name = value
	spaced        // name value, name is value
)

// linkAfter returns where the value after a name starts.
func linkAfter(s string, end int) (int, link) {
	i := skip(ahead(s, end), 0, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' || c == '*' }) + end
	op := skip(s, i, isBlank)
	for _, sign := range [...]string{"==", "::", ":=", "=>", "=", ":", "is "} {
		if !strings.HasPrefix(s[op:], sign) {
			continue
		}
		at := skip(s, op+len(sign), isBlank)
		switch {
		case sign == "==" || sign == "::":
			return 0, unlinked
		case sign == "is ":
			return at, spaced
		case sign == "=" && op == end && at > op+1:
			return 0, unlinked // NAME= command sets it to nothing
		case sign == "=" && op == end:
			return at, tight
		}
		return at, loose
	}
	if op > i && i == end {
		return op, spaced
	}
	return 0, unlinked
}

// valueAt returns the value that starts at i, without its quotes, looking no
// further than the window.
func valueAt(s string, i int) span {
	rest := ahead(s, i)
	for _, quote := range [...]string{`\"`, `"`, `'`, "`"} {
		if inner, ok := strings.CutPrefix(rest, quote); ok {
			line, _, _ := strings.Cut(inner, "\n")
			if n := strings.Index(line, quote); n >= 0 && !strings.HasPrefix(line, " ") {
				return span{i + len(quote), i + len(quote) + n}
			}
			i, rest = i+len(quote), inner
			break
		}
	}
	value := rest[:skip(rest, 0, inValue)]
	if len(value) < len(rest) || len(rest) < window-len(`\"`) {
		value = strings.TrimRight(value, ".,:)}")
	}
	return span{i, i + len(value)}
}

func inValue(c byte) bool { return !isSpace(c) && !isQuote(c) && c != ';' && c != '&' && c != '\\' }

// extend takes in the rest of a value that ran past the window.
func extend(s string, value span) span {
	if value.to-value.from >= window-len(`\"`) {
		value.to = skip(s, value.to, inValue)
	}
	return value
}

// afterScheme steps over the Bearer or Basic that starts a header's value.
func afterScheme(s string, value span) span {
	scheme := s[value.from:skip(s, value.from, isLetter)]
	for _, known := range [...]string{"bearer", "basic", "token", "apikey", "bot"} {
		if after := value.from + len(scheme); strings.EqualFold(scheme, known) && skip(s, after, isBlank) > after {
			return valueAt(s, skip(s, after, isBlank))
		}
	}
	return value
}

func endsLine(s string, i int) bool {
	i = skip(s, i, isBlank)
	return i == len(s) || s[i] == '\n' || s[i] == '\r'
}

// placeholder reports whether a value only shows where a secret would go.
func placeholder(value string) bool {
	if filler(value) || strings.ContainsRune("<{[(|>", rune(value[0])) || strings.HasPrefix(value, "--") {
		return true
	}
	if value[0] == '$' || value[0] == '%' {
		name := strings.Trim(value, "$%")
		if name == "" || name[0] == '{' || name[0] == '(' || strings.HasPrefix(name, "env:") || all(name, isWord) && (!some(name, isLower) || !random(name)) {
			return true
		}
	}
	lower := strings.ToLower(value)
	envName := all(value, func(c byte) bool { return isUpper(c) || c == '_' }) && containsAny(lower, []string{"token", "key", "secret", "pass"})
	return envName || slices.Contains(ordinary, lower) || strings.HasSuffix(value, "...") || strings.HasSuffix(value, "…") ||
		strings.HasPrefix(lower, "your") && !random(value) || strings.HasSuffix(lower, "_here") || strings.HasSuffix(lower, "-here")
}

// reference reports whether an unquoted value is code or a path that says where
// the secret is kept.
func reference(value string) bool {
	if strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") || strings.Contains(value, "://") ||
		value[0] == '/' && !hasRandomRun(value) {
		return true
	}
	end := skip(value, 0, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })
	if end == len(value) {
		return strings.Contains(value, ".") || classify(value) != public && !all(value, isLower) && !strings.Contains(strings.ToLower(value), "secret")
	}
	return end > 0 && strings.ContainsRune("([<", rune(value[end])) && !random(value)
}
