package rulefile

import (
	"bytes"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"hearsay/review/redact"
)

type blockKind int

const (
	paragraph blockKind = iota
	heading
	code
	table
	list
)

// maxDepth is how deep lists keep their shape; deeper items join their parent.
const maxDepth = 8

// block is a piece of Markdown in one normal form, so that wrapping a line or
// padding a table does not make a new claim.
type block struct {
	kind blockKind
	line int
	// text is a paragraph or a heading.
	text  string
	level int
	// A code block or a table is its rows between open and close.
	open, close string
	rows        []string
	// A list is its items, numbered from start if it is ordered.
	items   [][]block
	ordered bool
	start   int
}

func (b block) String() string {
	switch b.kind {
	case code, table:
		return strings.TrimRight(b.open+"\n"+strings.Join(b.rows, "\n")+"\n"+b.close, "\n")
	case list:
		items := make([]string, len(b.items))
		for i, item := range b.items {
			marker := "- "
			if b.ordered {
				marker = strconv.Itoa(b.start+i) + ". "
			}
			items[i] = marker + strings.ReplaceAll(render(item), "\n", "\n"+strings.Repeat(" ", len(marker)))
		}
		return strings.Join(items, "\n")
	default:
		return b.text
	}
}

func render(blocks []block) string {
	parts := make([]string, len(blocks))
	for i, b := range blocks {
		parts[i] = b.String()
	}
	return strings.Join(parts, "\n")
}

// reader converts goldmark's tree for one source.
type reader struct {
	source     []byte
	lineStarts []int
	// before counts the file's lines that come before the source.
	before int
}

func parseBlocks(source string, before, depth int) []block {
	r := reader{source: []byte(source), before: before}
	offset := 0
	for line := range strings.Lines(source) {
		r.lineStarts = append(r.lineStarts, offset)
		offset += len(line)
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	return r.children(parser.Parse(text.NewReader(r.source)), depth)
}

func (r reader) children(parent ast.Node, depth int) []block {
	var blocks []block
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		blocks = append(blocks, r.convert(node, depth)...)
	}
	return blocks
}

func (r reader) convert(node ast.Node, depth int) []block {
	b := block{line: r.line(node)}
	switch node := node.(type) {
	case *ast.Heading:
		b.kind, b.level, b.text = heading, node.Level, r.prose(node)
	case *ast.Paragraph, *ast.TextBlock:
		if b.text = alertMark().ReplaceAllString(r.prose(node), "$1: "); b.text == "" {
			return nil
		}
	case *ast.FencedCodeBlock:
		return r.code(node, string(node.Language(r.source)))
	case *ast.CodeBlock:
		return r.code(node, "")
	case *east.Table:
		return r.table(node)
	case *ast.List:
		return r.list(node, depth)
	case *ast.HTMLBlock:
		return r.html(node, depth)
	default:
		return r.children(node, depth)
	}
	return []block{b}
}

func (r reader) line(node ast.Node) int {
	for ; node != nil && node.Type() == ast.TypeBlock; node = node.FirstChild() {
		if node.Lines().Len() > 0 {
			return r.before + sort.SearchInts(r.lineStarts, node.Lines().At(0).Start+1)
		}
	}
	return r.before + 1
}

// prose returns a block's inline Markdown on one line, without its comments.
func (r reader) prose(node ast.Node) string {
	var joined strings.Builder
	for i := range node.Lines().Len() {
		segment := node.Lines().At(i)
		line := bytes.TrimSpace(segment.Value(r.source))
		last, _ := utf8.DecodeLastRuneInString(joined.String())
		if first, _ := utf8.DecodeRune(line); i > 0 && (!unspaced(last) || !unspaced(first)) {
			joined.WriteByte(' ')
		}
		joined.Write(line)
	}
	return redact.Text(strings.Join(strings.Fields(withoutComments(joined.String())), " "))
}

// unspaced reports whether r is of a script that wraps lines without a space.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("。、，", r)
}

// withoutComments drops HTML comments, except those shown as code.
func withoutComments(s string) string {
	var kept strings.Builder
	for inCode := false; ; {
		before, rest, found := strings.Cut(s, "<!--")
		comment, after, closed := strings.Cut(rest, "-->")
		if !found || !closed {
			return kept.String() + s
		}
		kept.WriteString(before)
		if inCode = inCode != (strings.Count(before, "`")%2 == 1); inCode {
			kept.WriteString("<!--" + comment + "-->")
		}
		s = after
	}
}

func (r reader) code(node ast.Node, language string) []block {
	body := redact.Text(string(node.Lines().Value(r.source)))
	var rows []string
	for row := range strings.Lines(body) {
		if row = strings.TrimRight(row, " \t\n"); row != "" || len(rows) > 0 && rows[len(rows)-1] != "" {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if rows[len(rows)-1] == "" {
		rows = rows[:len(rows)-1]
	}
	fence := "```"
	for strings.Contains(body, fence) && len(fence) < 10 {
		fence += "`"
	}
	return []block{{kind: code, line: r.line(node), open: fence + clip(language, 30), close: fence, rows: rows}}
}

func (r reader) table(node *east.Table) []block {
	var rows []string
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, r.prose(cell))
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
	}
	if len(rows) < 2 {
		return nil
	}
	header := rows[0] + "\n|" + strings.Repeat("---|", node.FirstChild().ChildCount())
	return []block{{kind: table, line: r.line(node), open: header, rows: rows[1:]}}
}

func (r reader) list(node *ast.List, depth int) []block {
	b := block{kind: list, line: r.line(node), ordered: node.IsOrdered(), start: node.Start}
	for item := node.FirstChild(); item != nil; item = item.NextSibling() {
		if blocks := r.children(item, depth+1); len(blocks) > 0 {
			b.items = append(b.items, blocks)
		}
	}
	if len(b.items) == 0 || depth >= maxDepth {
		return slices.Concat(b.items...)
	}
	return []block{b}
}

// html reads what stands between the tags as Markdown, as agents do.
func (r reader) html(node *ast.HTMLBlock, depth int) []block {
	if depth >= maxDepth {
		return nil
	}
	source := string(node.Lines().Value(r.source))
	if node.HasClosure() {
		source += string(node.ClosureLine.Value(r.source))
	}
	blank := func(s string) string { return strings.Repeat("\n", strings.Count(s, "\n")) }
	// The tags say which text is a secret, so redact before they go.
	source = redact.Text(source)
	source = htmlComment().ReplaceAllStringFunc(source, blank)
	source = htmlTag().ReplaceAllStringFunc(source, func(tag string) string {
		switch {
		case tag[0] == '`':
			return tag
		case tag == "<li>":
			return "- "
		}
		return blank(tag) + " "
	})
	return parseBlocks(dedent(source), r.line(node)-1, depth+1)
}

// dedent removes the indent that tags gave their content, which Markdown would
// take for code.
func dedent(source string) string {
	lines := strings.Split(source, "\n")
	indent := len(source)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			indent = min(indent, len(line)-len(rest))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(indent, len(line)):]
	}
	return strings.Join(lines, "\n")
}
