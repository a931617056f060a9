package failure

import (
	"strings"
	"testing"
	"unicode/utf8"

	"hearsay/review/search"
	"hearsay/review/shell"
)

func read(command, output string, status Status) (Status, string) {
	line, _ := shell.Parse(command)
	return Read(line, output, status)
}

func TestOnlyTheLinesThatStateTheErrorAreKept(t *testing.T) {
	for _, c := range [][3]string{
		{"python a.py", "loading\nTraceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    rows = load(missing)\nKeyError: 'region'\n", "KeyError: 'region'"},
		{"gradle a", "> Task :a\n\nFAILURE: Build failed with an exception.\n\n* What went wrong:\nToolchain 17 is absent.\n\n* Try:\nBUILD FAILED in 2s", "Toolchain 17 is absent."},
		{"cargo b", "   Compiling a v1\nerror[E0658]: use of unstable feature\n --> src/a.rs:1:5\n  |\n1 | let secret_error = 1;\n", "error[E0658]: use of unstable feature"},
		{"pip i", "10%\r50%\r\x1b[31mERROR: No matching distribution for acme\x1b[0m\r\n\x00\x01\xff\xfe\x02\n", "ERROR: No matching distribution for acme"},
		{"tool", "ett\ntvå\nanslutningen nekades\nav servern", "anslutningen nekades\nav servern"},
		{"rails m", "rails aborted!\nStandardError: An error has occurred, all later migrations canceled:\n\n=== Dangerous operation detected ===\n",
			"rails aborted!\nStandardError: An error has occurred, all later migrations canceled:\n=== Dangerous operation detected ==="},
		{"make", "Exit status 1\n1 failed, 3 passed in 2.1s", ""},
		{"diff a b", "< error: a line of the file\n> another", ""},
		{"cat a b", "error: a line of the file\ncat: b: No such file or directory", "cat: b: No such file or directory"},
		{"cat .env; false_tool", "REGION=north\nSIZE=large", ""},
	} {
		if status, got := read(c[0], c[1], Failed); status != Failed || got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
}

func TestWithoutAStatusOnlyPlainErrorsAreFailures(t *testing.T) {
	for output, want := range map[string]Status{
		"fatal: not a git repository": Failed, "./a.go:3:2: undefined: b": Failed, "--- FAIL: TestA (0.00s)": Failed, "npm error code E404": Failed,
		"sh: 1: tsx: not found": Failed, "2 failed, 9 passed": Failed, "src/a.ts(3,1): error TS2304: Cannot find name 'b'.": Failed,
		"Found 0 errors.": Passed, "ok  \texample.com/errors\t0.1s": Passed, "test_error_page PASSED": Passed, "warning: unable to read the cache": Passed,
		"[main 1a2b3c4] Fix the error page": Passed, "Tests run: 4, Failures: 0, Errors: 0": Passed, "test result: ok. 3 passed; 0 failed": Passed,
		"  ✓ throws TypeError: on null": Passed, "wrote src/error.go": Passed,
	} {
		if got, _ := read("make", output, Unknown); got != want {
			t.Errorf("%q: got status %d", output, got)
		}
	}
}

func TestASignatureIgnoresWhatVaries(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"2026-03-01T10:00:02Z ERROR lock on /home/ann/api/db.lock is held by PID 411 (3.2s)", "2026-04-07T18:31:55Z ERROR lock on /Users/bo/src/api/db.lock is held by PID 98 (41ms)", true},
		{"a/b.go:12:3: undefined: mocks.NewStore", "\x1b[1ma/b.go:90:1: undefined: mocks.NewStore\x1b[0m", true},
		{"Error: image app:8c41f0e was not found in the registry", "Error: image app:77ab019 was not found in the registry", true},
		{"E   ImportError: libGL.so.1: cannot open shared object\nERROR tests/a.py", "E   ImportError: libGL.so.1: cannot open shared object\nERROR tests/b.py", true},
		{"Error: cannot connect to port 5432 of the host", "Error: cannot connect to port 6379 of the host", false},
		{"Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379", false},
		{"npm error code E404\nnpm error 404 Not Found - left-pad", "npm error code E404\nnpm error 404 Not Found - right-pad", false},
	} {
		if a, b := Parse(c.a), Parse(c.b); a.Signature == "" || (a.Signature == b.Signature) != c.same {
			t.Errorf("%q and %q", a.Lines, b.Lines)
		}
	}
	if e := Parse("Exit status 1\n1 failed"); e.Signature != "" {
		t.Errorf("generic lines have a signature: %q", e.Lines)
	}
}

func FuzzLines(f *testing.F) {
	f.Add(strings.Repeat("error: é"+strings.Repeat("word ", 200)+"\n", 50))
	f.Add("\x1b]8;;x\x1b\\\x1b[\x1b(\x1b\nerror: password=hunter2swordfish")
	f.Fuzz(func(t *testing.T, output string) {
		if got := Lines(output); len(got) > MaxBytes || !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\r") || strings.Contains(got, "password=hunter2swordfish") {
			t.Errorf("%q", got)
		}
		Parse(output)
	})
}

func TestAToolsWrapperAloneIsNoMatch(t *testing.T) {
	for _, c := range []struct{ command, wrapper, cause, other string }{
		{"cargo test", "called `Result::unwrap()` on an `Err` value: ", "Os { code: 24, message: Too many open files }", "ParseIntError { kind: Empty }"},
		{"git push", "error: failed to push some refs to 'example.com:acme/shop.git'\n", "remote: error: branch name lacks a ticket", "! [rejected] main (fetch first)"},
		{"rails db:migrate", "StandardError: An error has occurred, this and all later migrations canceled:\n", "Error: index blocks writes", "Error: duplicate column note"},
	} {
		lessons := []Lesson{{ID: "a", Phrases: Stated(c.wrapper + c.cause), Commands: []string{c.command}}}
		for cause, want := range map[string]int{c.cause: 1, c.other: 0} {
			if got := NewQuery(c.command, Lines(c.wrapper+cause), search.New(), nil).Best(lessons); len(got) != want {
				t.Errorf("%s%s brings %d lessons", c.wrapper, cause, len(got))
			}
		}
	}
}

func TestARefusedConnectionToAnotherPortIsNoMatch(t *testing.T) {
	lessons := []Lesson{{ID: "a", Prose: []string{"Start the database first"}, Phrases: Stated("Error: connect ECONNREFUSED 127.0.0.1:5432")}}
	for lines, want := range map[string]int{"Error: connect ECONNREFUSED 127.0.0.1:5432": 1, "Error: connect ECONNREFUSED 127.0.0.1:6379": 0} {
		if got := NewQuery("npm test", lines, search.New(), nil).Best(lessons); len(got) != want {
			t.Errorf("%s brings %d lessons", lines, len(got))
		}
	}
}
