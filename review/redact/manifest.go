package redact

import (
	"slices"
	"strings"
)

// mapping is one level of a YAML or indented JSON document.
type mapping struct {
	depth int
	// secret is set if its kind is Secret. That may come after its data.
	secret bool
	data   []span
}

// secretManifests replaces every value under a Kubernetes Secret's data and stringData, whatever its name.
func secretManifests(s string) string {
	if !strings.Contains(s, "Secret") && !strings.Contains(s, "stringData") {
		return s
	}
	var found []span
	var open []mapping
	closeFrom := func(depth int) {
		for ; len(open) > 0 && open[len(open)-1].depth >= depth; open = open[:len(open)-1] {
			if m := open[len(open)-1]; m.secret {
				found = append(found, m.data...)
			}
		}
	}
	for at := 0; at < len(s); {
		line, next := lineAt(s, at)
		text, depth := strings.TrimSpace(line), indent(line)
		switch {
		case strings.HasPrefix(text, "---"):
			closeFrom(0)
		case text == "" || text[0] == '#':
		default:
			if closeFrom(depth + 1); text[0] == '-' {
				closeFrom(depth)
			}
			if len(open) == 0 || open[len(open)-1].depth < depth {
				open = append(open, mapping{depth: depth})
			}
			m := &open[len(open)-1]
			m.secret = m.secret || namesSecretKind(line)
			m.data = append(m.data, inlineData(s[:at+len(line)], at)...)
			if key, value := entry(line[depth:]); (key == "data" || key == "stringData") && (value == "" || value == "{" || value[0] == '#') {
				var values []span
				values, next = valuesUnder(s, next, depth)
				m.data = append(m.data, values...)
			}
		}
		at = next
	}
	closeFrom(0)
	return withMarks(s, found)
}

// lineAt returns the line that starts at i without its end, and where the next starts.
func lineAt(s string, i int) (string, int) {
	line, _, _ := strings.Cut(s[i:], "\n")
	return strings.TrimRight(line, " \t\r"), i + len(line) + 1
}

func entry(text string) (key, value string) {
	key, value, found := strings.Cut(text, ":")
	if !found {
		return "", text
	}
	return strings.Trim(key, `"' `), strings.TrimSpace(value)
}

// namesSecretKind also takes stringData for the kind, since nothing else has that field.
func namesSecretKind(line string) bool {
	bare := strings.NewReplacer(`"`, "", `'`, "", `\`, "", " ", "").Replace(line) + "\n"
	return containsAny(bare, []string{"kind:Secret\n", "kind:Secret,", "kind:Secret}", "kind:Secret#", "stringData:"})
}

// valuesUnder lists the values on the lines from i that are deeper than depth, and says where those end.
func valuesUnder(s string, i, depth int) (values []span, end int) {
	keys := -1
	for i < len(s) {
		line, next := lineAt(s, i)
		from := skip(line, 0, isBlank)
		switch {
		case from == len(line):
		case from <= depth:
			return values, i
		case keys >= 0 && from > keys: // A line of a block.
			values = append(values, span{i + from, i + len(line)})
		case line[from] != '#':
			keys = from
			key, value := entry(line[from:])
			from, to := len(line)-len(value), len(line)
			if quoted := strings.TrimSuffix(value, ","); len(quoted) > 1 && isQuote(quoted[0]) && quoted[len(quoted)-1] == quoted[0] {
				from, to = from+1, from+len(quoted)-1
			}
			if key != "" {
				values = append(values, span{i + from, i + to})
			}
		}
		i = next
	}
	return values, i
}

// inlineData lists the values of each data: {…} that stands in s from i on.
func inlineData(s string, i int) (values []span) {
	for {
		n := strings.IndexByte(s[i:], '{')
		if n < 0 {
			return values
		}
		name := strings.TrimRight(behind(s, i+n), `"\: `)
		if i += n + 1; !strings.HasSuffix(name, "stringData") && (!strings.HasSuffix(name, "data") || strings.HasSuffix(name, "metadata")) {
			continue
		}
		for ; i < len(s) && s[i] != '}'; i++ {
			if s[i] == ':' {
				value := inlineValue(s, skip(s, i+1, isBlank))
				values, i = append(values, value), max(i, value.to-1)
			}
		}
	}
}

func inlineValue(s string, i int) span {
	for _, quote := range [...]string{`\"`, `"`, `'`} {
		if strings.HasPrefix(s[i:], quote) {
			from, to := i+len(quote), i+len(quote)
			for to < len(s) && (!strings.HasPrefix(s[to:], quote) || s[to-1] == '\\') {
				to++
			}
			return span{from, to}
		}
	}
	return span{i, skip(s, i, func(c byte) bool { return c != ',' && c != '}' })}
}

// withMarks replaces the values that are no placeholders.
func withMarks(s string, values []span) string {
	slices.SortFunc(values, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	copied := 0
	for _, v := range values {
		if text := s[v.from:v.to]; v.from >= copied && (!placeholder(text) || strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `{\"`)) {
			out.WriteString(s[copied:v.from] + Mark)
			copied = v.to
		}
	}
	return out.String() + s[copied:]
}
