package shell

import (
	"strings"
	"testing"
)

func TestAPatternMatchesCommandsAndNotText(t *testing.T) {
	for _, c := range []struct {
		line, pattern, unless string
		want                  bool
	}{
		{"mypy .", "mypy *", "", true},
		{"mypy", "mypy *", "", true},
		{"mypyc a.py", "mypy *", "", false},
		{"cd api && CI=1 sudo -u ann env A=b timeout 60 /usr/bin/mypy  . 2>&1 | tail", "mypy .", "", true},
		{`bash -lc "make && sh -c 'mypy src'"`, "mypy *", "", true},
		{`echo "$(mypy .)"`, "mypy *", "", true},
		{"for d in a b; do (mypy $d); done", "mypy *", "", true},
		{"cat <<EOF >a\nx\nEOF\nmypy .", "mypy *", "", true},
		{"sudo make install", "sudo *", "", true},
		{"echo mypy .", "mypy *", "", false},
		{"command -v mypy", "mypy *", "", false},
		{"make # mypy .", "*mypy*", "", false},
		{`git commit -m "never git push --force; mypy ."`, "git *--force*", "", false},
		{"cat <<EOF\nmypy .\n$(mypy .)\nEOF", "*mypy*", "", false},
		{"uv run mypy .", "mypy *", "", false},
		{".venv/bin/mypy .", "mypy *", "", false},
		{"mypy . 'unclosed", "mypy *", "", false},
		{"mypy --version", "mypy *", "*--version*", false},
		{"mypy --version; mypy .", "mypy *", "*--version*", true},
		{`bash -c "mypy --version"`, "mypy *", "*--version*", false},
		{"JAVA_HOME=/jdk ./gradlew test", "./gradlew *", "JAVA_HOME=*", false},
		{`pytest -m "not slow"`, "pytest *", `*-m "not slow"*`, false},
		{strings.Repeat("(", 1<<17) + "mypy", "mypy *", "", false},
	} {
		if line, _ := Parse(c.line); line.Matches(c.pattern, c.unless) != c.want {
			t.Errorf("%.60q against %q unless %q: want %v", c.line, c.pattern, c.unless, c.want)
		}
	}
}

func TestAHereDocumentIsLeftOutAndTheRestStillParses(t *testing.T) {
	for _, text := range []string{
		"cat >a <<'EOF'\nCONTENT\nEOF\nmake",
		"cat <<-A <<B && make\n\tCONTENT\n\tA\nCONTENT $x\nB\n",
		"git commit -m \"$(cat <<'EOF'\nCONTENT\nEOF\n)\" && make",
		"bash -c 'cat >a <<EOF\nCONTENT\nEOF\nmake'",
		"cat <<A; bash -c 'cat >a <<EOF\nCONTENT\nEOF\nmake'\nCONTENT\nA",
	} {
		line, _ := Parse(text)
		if again, _ := Parse(line.Text); strings.Contains(line.Text, "CONTENT") || !again.Matches("make", "") {
			t.Errorf("%q became %q", text, line.Text)
		}
	}
}

func TestWhichLinesOnlyRead(t *testing.T) {
	for text, want := range map[string]bool{
		"cat a | grep error": true, "git -C api log -3": true, "cd a; bash -c 'tail b'": true, "docker compose logs db": true, "gh run view 7 --log": true,
		"make | tail": false, "git push": false, "sed -i s/a/b/ c": false, "docker compose up": false,
	} {
		if line, _ := Parse(text); line.OnlyReads() != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("A=1 sudo -u x bash -c \"make <<E\nx\nE\" | tee a; export B; timeout")
	f.Fuzz(func(t *testing.T, text string) {
		if line, ok := Parse(text); !ok && line.Matches("*", "") {
			t.Errorf("%q does not parse, yet it matches", text)
		} else if line.OnlyReads() && line.Outline() == "" && line.Commands[0].Words[0].Text != "" {
			t.Errorf("%q has no outline", text)
		}
	})
}
