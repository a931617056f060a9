package capture

import (
	"testing"

	"hearsay/review/failure"
)

const refused = "error: the database refused the connection on port 5432"

func fails(command string) Step {
	return Step{Command: command, Output: refused, Status: failure.Failed}
}
func passes(command string) Step { return Step{Command: command, Status: failure.Unknown} }

func TestARecoveryTakesMoreThanEditingCode(t *testing.T) {
	explained := fails("make db")
	explained.Explained = true
	typo := Step{Command: "make db --forse", Output: "make: unrecognized option '--forse'", Status: failure.Failed}
	for name, c := range map[string]struct {
		steps []Step
		want  int
	}{
		"a service started":     {[]Step{fails("make db"), passes("docker compose up -d"), passes("make db 2>&1 | tail")}, 1},
		"a variable":            {[]Step{fails("./gradlew test"), passes("JAVA_HOME=/jdk ./gradlew test")}, 1},
		"an export":             {[]Step{fails("cd a && pytest tests/a"), passes("export TZ=UTC && pytest -q tests/a/")}, 1},
		"an option":             {[]Step{fails("pytest tests -n auto"), passes("pytest tests -n 0")}, 1},
		"a runner":              {[]Step{fails("pytest"), passes("uv run --extra ml pytest")}, 1},
		"a setting":             {[]Step{fails("npm test"), {Edited: ".npmrc"}, passes("npm run test")}, 1},
		"once for an error":     {[]Step{fails("make db"), passes("A=1 make db"), fails("make db"), passes("A=1 make db")}, 1},
		"a script as a module":  {[]Step{fails("python tools/load.py"), passes("uv run python -m tools.load")}, 1},
		"a part, once set up":   {[]Step{fails("rspec spec"), passes("docker compose up -d"), passes("rspec spec/a_spec.rb")}, 1},
		"the project's own way": {[]Step{fails("pytest"), passes("make test")}, 1},
		"a snapshot accepted":   {[]Step{fails("npx vitest run"), passes("npx vitest run -u")}, 0},
		"a linter's own repair": {[]Step{fails("ruff check ."), passes("ruff check --fix ."), passes("ruff check .")}, 0},
		"catching up":           {[]Step{fails("git push"), passes("git pull --rebase"), passes("git push")}, 0},
		"code":                  {[]Step{fails("go test ./..."), passes("cat a.go"), {Edited: "a.go"}, passes("gofmt -w ."), passes("go test -v ./...")}, 0},
		"code, by the shell":    {[]Step{fails("pytest"), passes("sed -i s/a/b/ a.py"), passes("cat >b.py <<E\nx\nE"), passes("pytest")}, 0},
		"a retry":               {[]Step{fails("npm ci && npm test"), passes("npm ci && npm test")}, 0},
		"another job":           {[]Step{fails("make db"), passes("docker compose up -d"), passes("make docs")}, 0},
		"a part of the job":     {[]Step{fails("go test ./..."), passes("go test -run TestA ./...")}, 0},
		"a typo":                {[]Step{typo, passes("make db --force")}, 0},
		"a claim explained it":  {[]Step{explained, passes("docker compose up -d"), passes("make db")}, 0},
		"an interruption":       {[]Step{fails("make db"), passes("docker compose up -d"), {Command: "make db"}}, 0},
	} {
		found := Find(c.steps)
		if len(found) != c.want || c.want > 0 && (found[0].Kind != Recovery || found[0].Error != refused || found[0].Failed != c.steps[0].Command) {
			t.Errorf("%s: found %+v", name, found)
		}
	}
}

func TestACorrectionStatesHowTheTeamWorks(t *testing.T) {
	for prompt, want := range map[string]bool{
		"no, we never do that here": true, "No. Use pnpm, not npm.": true, "don’t edit that file, it is generated": true,
		"That works, but we always squash before merging": true, "Stop using sleep in tests": true,
		"no problem, we always have time": false, "No, the other file": false, "never mind": false, "why do we always rebuild?": false,
		"add a test that it never panics": false, "no, we don't need that": false, "stop the server, it must restart": false,
	} {
		if found := Find([]Step{passes("npm install"), {Prompt: prompt}}); (len(found) == 1) != want {
			t.Errorf("%q: found %+v", prompt, found)
		}
	}
	if found := Find([]Step{{Prompt: "Add a login page. We always use htmx."}}); found != nil {
		t.Errorf("a task was taken for a correction: %+v", found)
	}
}

func TestRemarksThatDisagreeAreKeptApart(t *testing.T) {
	for _, c := range []struct {
		a, b              string
		grouped, restates bool
	}{
		{"Never use float for money", "Use float for the ratio, not money", false, false},
		{"Use pnpm for packages, not npm", "Use npm for packages, not pnpm", false, false},
		{"No, we never store timestamps in UTC, we use local time.", "Store timestamps in UTC and convert only in the UI.", false, false},
		{"No, we store timestamps in local time", "Store timestamps in UTC", true, false},
		{"No, store timestamps in UTC, except in reports", "Store timestamps in UTC", true, false},
		{"No float for money, use Decimal", "Money is Decimal, float loses cents", true, false},
		{"No, we use pnpm for packages here, not npm", "Use pnpm for packages in this workspace, never npm", true, true},
		{"I've told you before, timestamps go in UTC. convert only in the UI", "Store timestamps in UTC and convert only in the UI.", true, true},
	} {
		if grouped, restates := len(Group([]string{c.a, c.b})) == 1, Restates(c.a, c.b); grouped != c.grouped || restates != c.restates {
			t.Errorf("%q and %q: grouped %v, restates %v", c.a, c.b, grouped, restates)
		}
	}
}
