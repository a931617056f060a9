package match

import (
	"strings"
	"testing"
)

func text(s string) *Form { return Parse(Statement{Text: s}) }

// eachPair checks lines of the form "one statement ~ another", both ways round.
func eachPair(t *testing.T, lines string, want ...Relation) {
	t.Helper()
next:
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		a, b, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(line), "´", "`"), " ~ ")
		got := Compare(text(a), text(b))
		if back := Compare(text(b), text(a)); back != got {
			t.Errorf("%s ~ %s: %v one way, %v the other", a, b, got, back)
		}
		for _, w := range want {
			if got == w {
				continue next
			}
		}
		t.Errorf("%s ~ %s: got %v, want %v", a, b, got, want)
	}
}

func TestAnotherValueIsSuspected(t *testing.T) {
	eachPair(t, `
		The build requires JDK 17 ~ The build requires JDK 21
		The build requires JDK 17 ~ the build needs JDK 21.
		The build requires JDK 17 ~ Use JDK 21 for the build
		The build requires JDK 17 ~ JDK 21 is required by the build
		The build requires JDK17 ~ The build requires JDK21
		The build requires JDK 17 ~ The Gradle build requires JDK 21
		The build requires JDK 17 ~ The build requires JDK 21 or newer
		The build requires JDK 17 ~ The build requires JDK 21, because the records API is used in the core module
		JDK 17 ~ JDK 21
		Node 18 is required ~ Node 20 is required
		The dev server listens on port 3000 ~ The dev server listens on port 5173
		The dev server listens on port 3000 ~ The dev server runs on port 5173
		The API is served at localhost:8080 ~ The API is served at localhost:9090
		Requests time out after 30s ~ Requests time out after 45 s
		Requests time out after 30 seconds ~ Requests time out after 30 minutes
		Uploads are retried three times ~ Uploads are retried five times
		Pin protobuf to v3.21.1 ~ Pin protobuf to v3.21.12
		Lines must not exceed 80 columns ~ Lines must not exceed 100 columns
		Use pnpm ~ Use yarn
		Install dependencies with pnpm ~ Install dependencies with yarn
		pnpm is the package manager ~ yarn is the package manager
		Redis is used for sessions ~ Memcached is used for sessions
		Logs are kept for 30 days ~ Logs are retained for 90 days
		Integration tests require Postgres 15 ~ The integration tests need PostgreSQL 16
		´npm install -g pnpm@9´ ~ ´npm install -g pnpm@10´
		Indent with tabs ~ Indent with spaces
		Releases are cut on Tuesday ~ Releases are cut on Thursday
		The default branch is main ~ The default branch is develop
		The staging cluster is called orion ~ The staging cluster is called vega
		The service is deployed to eu-west-1 ~ The service is deployed to us-east-2
		The billing service is owned by Alice ~ The billing service is owned by Bob
		api uses Postgres ~ api uses Redis
		Migrations live in db/migrations ~ Migrations live in store/schema
		Run the tests with ´make test´ ~ Run the tests with ´go test ./...´
		Build the docs with make html ~ Build the docs with make site
		Run the unit tests with make test ~ Run the unit tests with make check
		Run ´make lint´ before committing ~ Run ´make check´ before committing
		Run make test before pushing ~ Run make check before pushing
		Deploy from the main branch ~ Deploy from the release branch
		The clock offset is -1 ~ The clock offset is 1
		Logs go to stdout ~ Logs go to stderr
		Pass ´-v´ to print the version ~ Pass ´-V´ to print the version
		Set LOG_LEVEL=debug to trace queries ~ Set LOG_LEVEL=trace to trace queries
		´npm run build´ - build the site ~ ´pnpm run build´ - build the site
		Build > Toolchain: The build requires JDK 17 ~ The build requires JDK 21
		Testing: run the tests with ´make test´ ~ Run the tests with ´make check´
		Port: 8080 ~ Port: 9090
		Die Prüfung läuft auf Port 8080 ~ Die Prufung lauft auf Port 9090
		构建需要 JDK 17 ~ 构建需要JDK 21
		タイムアウトは30秒です ~ タイムアウトは60秒です
		빌드에는 JDK 17이 필요합니다 ~ 빌드에는 JDK 21이 필요합니다`, Suspected)
}

func TestAValueIsFoundAmongOtherEdits(t *testing.T) {
	eachPair(t, `
		Ruby 3.1+ is needed ~ Ruby 3.3+ is needed. Ask the platform team for a prebuilt image.
		Wrap lines at 72 columns (checked by the hook) ~ Wrap lines at 80 columns (see the editor settings)
		Server settings are loaded from ´app.ini´ at startup ~ Server settings are loaded from ´app.toml´ at startup, which the installer writes
		Tokens expire after 90 seconds ~ Tokens expire after 5 minutes
		Indent by 8 columns, with tabs ~ Indent by 3 columns, with spaces
		Needs JDK 11 or later and Maven ~ Needs JDK 17 or newer and Gradle
		Check the code with flake8 and isort ~ Check the code with ruff
		´make site´ - render into ´out/´ ~ ´make site´ - render into ´public/´ with drafts
		Page someone if the queue holds 500 jobs ~ Page someone if the queue holds 900 jobs
		If the schema changes, regenerate with ´make models´ ~ If the schema changes, regenerate with ´make types´
		If the schema changes regenerate with ´make models´ ~ If the schema changes regenerate with ´make types´
		Freeze: starts on 2031-04-05 ~ Freeze: starts on 2031-10-05
		Frontend: indent with tabs ~ Indent with spaces`, Suspected)
}

func TestRenamedToolsAndPathsAreSuspected(t *testing.T) {
	eachPair(t, `
		´yarn build´ ~ ´bun build´
		Run ´make docs´ to get the manual ~ Run ´just docs´ to get the whole manual
		´tox -e docs´ - render the manual ~ ´uvx tox -e docs´ - render the manual
		´app/mail/´ - message templates ~ ´server/mail/´ - message templates
		**billing/** - billing jobs and their schedules ~ **invoices/** - billing jobs and their schedules
		Test one crate, for example with ´cargo test -p api´ ~ Test one crate, for example with ´cross test -p api´
		**Schema**: ´db/schema.sql´ ~ **Schema**: ´store/sql/schema.sql´
		License: ISC ~ License: Unlicense
		Assets are bundled with parcel before a release ~ Assets are bundled with farm before a release
		´depth´ defaults to ´None´ ~ ´depth´ defaults to ´4´`, Suspected)
}

func TestRewordingIsNoConflict(t *testing.T) {
	eachPair(t, `
		Needs Ruby 3.2 ~ Needs Ruby 3.2.0
		Needs Deno 2 ~ Needs Deno 2.x
		Use short variable names ~ Use brief variable names
		Write self-contained test cases ~ Write stand-alone test cases
		The fixtures are stored in ´spec/data´ ~ The fixtures are found in ´spec/data´
		Bots are not allowed to merge ~ Bots must not merge
		No global state ~ Global state is not allowed
		Prefer ´slices´ over ´sort´ ~ Use ´slices´, not ´sort´`, Unrelated, Alike)
	eachPair(t, `
		Needs Node 22+ ~ Needs Node.js 22 or later`, Same)
}

func TestItemsOfOneListDoNotConflict(t *testing.T) {
	eachPair(t, `
		To lint the site, run ´task lint´ ~ To publish the site, run ´task publish´
		´first´: the first row returned ~ ´last´: the last row returned
		´task db seed´ fills the local database ~ ´task db seed-all´ fills the local database and the cache
		If the ´--dry´ flag is given, nothing is written to the disk ~ If the ´--check´ flag is given, nothing is written to the disk
		When a page is renamed, rebuild the search index ~ When a page is removed, rebuild the search index
		Read the default profile if the variable is set ~ Read the default profile if the variable is not set
		Starting with 2.0, the agent needs kernel 5.4 ~ Starting with 3.0, the agent needs kernel 6.1
		´Upload´ buffers at most 8 MB of a request body by default, in memory ~ ´Proxy´ buffers at most 64 MB of a request body by default, in memory
		2031-04-05: rotated the signing keys ~ 2031-10-05: rotated the signing keys
		Backups are slow, because the Oslo disks are old ~ Backups are slow, since nobody has tuned the Lisbon uplink for large files
		Queue Overview ~ Queue ´jobs/´
		Install ´jq´ ~ Install ´shellcheck´
		Guides: ´api/NOTES.md´ ~ Guides: ´web/NOTES.md´
		Tools: Figma ~ Tools: Sentry
		Port 8080 (api) ~ Port 9090 (metrics)
		TOML files are indented by 2 ~ XML files are indented by 4
		Thanks, Ana! That was kind. ~ Thanks, Ben! That was kind. The mugs came out of the kiln today.`, Unrelated, Alike)
}

func TestAnotherPolarityIsSuspected(t *testing.T) {
	eachPair(t, `
		Always squash commits before merging ~ Never squash commits before merging
		Commit the lock file ~ Don’t commit the lock file
		Use mocks in store tests ~ Avoid mocks in store tests
		The cache is thread-safe ~ The cache is not thread-safe
		The build requires Docker ~ The build does not require Docker
		The build requires Docker ~ The build no longer requires Docker
		Docker is required ~ Docker is not required
		Force pushes are allowed ~ Force pushes are not allowed
		Bots are allowed to merge ~ Bots are not allowed to merge
		Force pushes are allowed ~ Force pushes are forbidden
		The tests can run in parallel ~ The tests cannot run in parallel
		Run the tests with the race detector ~ Run the tests without the race detector
		Telemetry is enabled by default ~ Telemetry is disabled by default
		Strict mode is on ~ Strict mode is off
		Run migrations before deploying ~ Run migrations after deploying
		The flag defaults to true ~ The flag defaults to false
		Use pnpm, not npm ~ Use npm, not pnpm
		Use pnpm instead of npm ~ Use npm
		Style: never use default exports ~ Use default exports
		Never: commit generated files ~ Commit generated files
		缓存目录必须手动清理 ~ 缓存目录不要手动清理
		デプロイ前にマイグレーションを実行する ~ デプロイ前にマイグレーションを実行しない
		Always squash commits ~ Never squash commits; rebase them instead
		Retry at most 3 times ~ Retry at least 3 times
		The limit is < 5 ~ The limit is > 5
		Do it now ~ Do not do it now`, Suspected)
}

func TestSwappedRolesAreSuspected(t *testing.T) {
	eachPair(t, `
		Prefer composition over inheritance ~ Prefer inheritance over composition
		Prefer unit tests over browser tests ~ Prefer browser tests over unit tests
		Deploy the api before the worker ~ Deploy the worker before the api
		Billing depends on accounts ~ Accounts depends on billing
		Copy from staging to production ~ Copy from production to staging
		Keep 3 replicas and 5 shards ~ Keep 5 replicas and 3 shards`, Suspected)
}

func TestRepeatsAreTheSame(t *testing.T) {
	eachPair(t, `
		The build requires JDK 17 ~ the  build requires jdk 17.
		The build requires JDK 17 ~ Build needs JDK 17
		The build requires JDK 17 ~ JDK 17 is required by the build
		The build requires JDK 17 ~ The build requires **JDK 17**
		Never commit secrets ~ Do not commit secrets!
		Always run ´make lint´ before committing ~ Before committing, run make lint.
		Testing: run ´make test´ ~ Run ´make test´
		Build > Lint: run ´make lint´ before pushing ~ You must run make lint before pushing
		Build > Lint: run ´make lint´ before pushing ~ Lint: run ´make lint´ before pushing
		Style: never use default exports ~ Don't use default exports
		Uploads are limited to 10,000 rows ~ Uploads are limited to 10000 rows
		Requests time out after 30s ~ Requests time out after 30 s
		The café menu is cached ~ The cafe menu is cached
		Die Prüfung ist Pflicht ~ Die Pru`+"\u0308"+`fung ist Pflicht
		构建需要 ＪＤＫ １７。 ~ 构建需要JDK 17
		foo"bar a/b.go a::b NOT * % ~ foo"bar a/b.go a::b NOT * %
		" ~ "
		it is ~ It is`, Same)
}

func TestStatementsThatCanBothHoldNeitherMergeNorConflict(t *testing.T) {
	eachPair(t, `
		´make test´ - run the Go tests ~ ´make test-ui´ - run the browser tests
		make test runs the unit tests ~ make test-ui runs the browser tests
		Run ´make test´ ~ Run ´make test-ui´
		The api listens on port 8080 ~ The worker listens on port 9090
		The build requires JDK 17 ~ The build requires Node 20
		The build requires JDK 17 ~ The build requires JDK 17 and Maven
		Backend: run ´make test´ ~ Frontend: run ´make test´
		Backend: the port is 8080 ~ Frontend: the port is 3000
		On Windows: use backslashes in paths ~ Use backslashes in paths
		Anti-patterns: catch every exception ~ Catch every exception
		Run make test ~ Run make lint
		The main branch is frozen ~ The release branch is frozen
		Prefer browser tests, e.g. in ´web/e2e´ over unit tests ~ Testing: use Jest for unit and browser tests
		Don't start the demo server by hand, use ´task run demo --port 80 --seed 1´ ~ ´task run demo --port 80 --seed 1´ starts the demo server
		Never commit secrets ~ Never commit binaries
		Never use npm ~ Never use yarn
		Never use npm ~ Use pnpm
		Service A listens on port 80 ~ Service B listens on port 81
		PR #41 is waiting for review ~ PR #42 is waiting for review
		shard1 has 10 partitions ~ shard2 has 20 partitions
		Use tabs in Go files ~ Use spaces in YAML files
		The cache is enabled in production ~ The cache is disabled in development
		Never force push ~ Force push only to your own branch
		Use pnpm, not npm ~ Use pnpm
		The image includes Python ~ The image includes Ruby
		Run lint and tests ~ Run tests and lint
		All tests need a database ~ Some tests need a database
		You may rebase ~ You must rebase
		Copy the dump to staging ~ Copy the dump from staging
		Write tests for new code ~ Write docs for new code
		Commit the lock file ~ Do not commit the lock file of an example project
		The limit is < 5 ~ The limit is <= 5
		The parser is written in C ~ The parser is written in C, mostly
		auth is in progress ~ the release is waiting on auth
		缓存目录必须手动清理 ~ 日志目录必须手动清理
		* ~ %`, Unrelated, Alike)
}

func TestSmallSignsAreNeverMerged(t *testing.T) {
	eachPair(t, `
		The parser is written in C ~ The parser is written in C++
		The offset is 5 ~ The offset is -5
		Use Go 1.2 ~ Use Go 1.20
		The ratio is 1,5 ~ The ratio is 15
		Run ´make test´ ~ Run ´make tests´
		Edit docs/Readme.md first ~ Edit docs/README.md first
		Compare with ´==´ ~ Compare with ´===´
		Write the release notes ~ Write the release
		Delete the current branch ~ Delete the branch
		Avoid SELECT * ~ Avoid SELECT
		The timeout is rtt * 2 ~ The timeout is rtt / 2
		Filter on state != done ~ Filter on state = done
		Pass ´1,5´ ~ Pass ´15´
		Ignore *.log ~ Ignore .log
		The cache is always warm ~ The cache is not always warm
		The cache is never warm ~ The cache is not always warm
		The job is running ~ The job was running
		Is the cache safe? ~ The cache is safe
		✅ Mock the clock ~ ❌ Mock the clock
		❌ Mock the clock ~ Mock the clock
		Choose plan A ~ Choose plan B
		Mount the disk at / ~ Mount the disk at ~
		The field is a string ~ The field is a string[]
		Import ´client´ first ~ Import ´Client´ first
		We rotate the keys ~ You rotate the keys
		Backend: log every request ~ Log every request
		Needs Ruby 3 ~ Needs Ruby 3+
		Tests need not pass ~ Tests must not pass
		Support the new universe ~ Support the new university`, Unrelated, Alike, Suspected)
}

func TestLooseLikeness(t *testing.T) {
	eachPair(t, `
		Run the linter before you commit ~ Run the linter before every commit
		Integration tests need a running Docker daemon ~ Docker must be running for the integration tests`, Alike)
	eachPair(t, `
		The build requires JDK 17 ~ Invoices are sent on the first of the month
		Testing: run ´make test´ ~ Testing: fixtures live in testdata/`, Unrelated)
}

func TestSubjectPropertyAndValue(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Statement
		want Relation
	}{
		"another value":              {filed("x", "build", "jdk", "17"), filed("y", "Build ", "JDK", "21"), Definite},
		"another value, one text":    {filed("Use the pinned JDK", "build", "jdk", "17"), filed("Use the pinned JDK", "build", "jdk", "21"), Definite},
		"one value, another text":    {filed("x", "build", "jdk  version", "30 s"), filed("y", "BUILD", "JDK version", "30s"), Same},
		"another subject, one text":  {filed("It listens on port 80", "api", "port", "80"), filed("It listens on port 80", "admin", "port", "80"), Alike},
		"another subject and value":  {filed("It listens on port 80", "api", "port", "80"), filed("It listens on port 81", "admin", "port", "81"), Alike},
		"one fact, filed two ways":   {filed("The build needs JDK 17", "build", "jdk", "17"), filed("The build needs JDK 21", "jdk", "version", "21"), Suspected},
		"fields on one side":         {filed("The build needs JDK 17", "build", "jdk", "17"), Statement{Text: "The build needs JDK 17"}, Same},
		"fields on one side, a swap": {filed("The build needs JDK 17", "build", "jdk", "17"), Statement{Text: "The build needs JDK 21"}, Suspected},
		"values alone":               {Statement{Text: "Use the pinned JDK", Value: "17"}, Statement{Text: "Use the pinned JDK", Value: "21"}, Suspected},
		"no value":                   {filed("Ask the platform team", "build", "jdk", ""), filed("Seventeen works", "build", "jdk", "17"), Alike},
		"another value in the text":  {filed("The build needs JDK 17", "build", "jdk", ""), filed("Compile it all under 11", "build", "jdk", "11"), Suspected},
		"that value in the text":     {filed("The build needs JDK 17", "build", "jdk", ""), filed("Compile it all under 17", "build", "jdk", "17"), Alike},
		"punctuated names":           {filed("x", "The build.", "jdk:", "17"), filed("y", "`the build`", "jdk", "21"), Definite},
		"a value as code":            {filed("x", "tests", "command", "`make test`"), filed("y", "tests", "command", "make test"), Same},
		"a value's own full stop":    {filed("x", "metrics", "prefix", "app."), filed("y", "metrics", "prefix", "app"), Suspected},
		"another property":           {filed("api uses Postgres", "api", "database", "Postgres"), filed("api uses Redis", "api", "cache", "Redis"), Suspected},
		"nothing":                    {Statement{}, Statement{}, Unrelated},
	} {
		a, b := Parse(c.a), Parse(c.b)
		if got, back := Compare(a, b), Compare(b, a); got != c.want || back != c.want {
			t.Errorf("%s: got %v and %v, want %v", name, got, back, c.want)
		}
	}
}

func TestEachGroupOfWordsHasItsOwnBit(t *testing.T) {
	for _, list := range []string{rivalWords, oppositeWords} {
		if n := strings.Count(list, ",") + 1; n > 64 {
			t.Errorf("%d groups do not fit the 64 bits of a meaning", n)
		}
	}
}

func filed(text, subject, property, value string) Statement {
	return Statement{Text: text, Subject: subject, Property: property, Value: value}
}

func TestTwoSpellingsOfOneValueAreOnlySuspected(t *testing.T) {
	for values, want := range map[[2]string]Relation{
		{"1.64.8", "v1.64.8"}:                              Same,
		{"30s", "30 seconds"}:                              Same,
		{"enabled", "true"}:                                Same,
		{"enabled", "off"}:                                 Definite,
		{"30s", "30 minutes"}:                              Definite,
		{"17", "JDK 17"}:                                   Suspected,
		{"snake_case", "snake case"}:                       Suspected,
		{"ticket id, then summary", "[ticket] summary"}:    Suspected,
		{"pnpm install", "pnpm install --frozen-lockfile"}: Suspected,
		{"17", "17.0.2"}:                                   Definite,
		{"JDK 17", "JDK 21"}:                               Definite,
		{"npm", "pnpm"}:                                    Definite,
		{"npm run test unit", "pnpm run test unit"}:        Definite,
		{"make test", "make check"}:                        Definite,
		{"required", "not required"}:                       Definite,
		{"dd/MM/yyyy", "MM/dd/yyyy"}:                       Definite,
		{">= 3", "<= 3"}:                                   Definite,
	} {
		a, b := filed("x", "s", "p", values[0]), filed("y", "s", "p", values[1])
		if got, back := Compare(Parse(a), Parse(b)), Compare(Parse(b), Parse(a)); got != want || back != want {
			t.Errorf("%q: got %v and %v, want %v", values, got, back, want)
		}
		if a.Status = true; want == Suspected && Compare(Parse(a), Parse(b)) != Definite {
			t.Errorf("%q: two states of some work are not definite", values)
		}
	}
}
