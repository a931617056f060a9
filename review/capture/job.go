package capture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hearsay/review/shell"
)

// job is what a command is for, apart from how it is run.
type job struct {
	Program string `json:"program"`
	// Targets are its operands. Values follow an option, and may be operands too.
	Targets []string `json:"targets,omitempty"`
	Values  []string `json:"values,omitempty"`
	// How holds the variables, the runner and the options.
	How []string `json:"how,omitempty"`
	// Dir is the folder of the project that its line changed to.
	Dir string `json:"dir,omitempty"`
}

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	if !strings.Contains(list, word) {
		return false
	}
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return true
		}
	}
	return false
}

// runners start a project's own copy of a program.
var runners = []string{
	"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec", "yarn exec", "mise exec", "python -m", "python3 -m",
	"npx", "bunx", "uvx", "corepack",
}

// synonyms are programs that do each other's jobs.
var synonyms = map[string]string{
	"pnpm": "npm", "yarn": "npm", "bun": "npm", "python3": "python", "pip3": "pip", "gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "podman": "docker",
}

const (
	// cosmetic options change what is printed, or where the run stops.
	cosmetic = "-v -vv -vvv -q -x -s --verbose --quiet --silent --info --debug --stacktrace --tb --no-color --color -count " +
		"--lf --ff --last-failed --nocapture --reporter --maxfail --bail --fail-fast"
	// repairs have a check change the code, or what it expects. That is editing code by other means.
	repairs = "-u -w -a -A -update --update --updateSnapshot --update-snapshots --snapshot-update --fix --unsafe-fixes --write --autocorrect --check --diff"
	// filters run a part of the job.
	filters = "-run -k -t --tests --grep --filter --testNamePattern --deselect --ignore"
)

func jobOf(c shell.Command) job {
	const maxWords = 30
	var j job
	for _, w := range c.Prefix {
		if strings.Contains(w.Text, "=") || w.Text == "sudo" {
			j.How = append(j.How, shorten(w.Text))
		}
	}
	// The whole command is redacted at once, since an option can mark the next word as a secret.
	words := strings.Fields(shorten(strings.Join(append([]string{c.Words[0].Text}, c.Args()...), " ")))
	if words = words[:min(len(words), maxWords)]; len(words) == 0 {
		return j
	}
	for _, runner := range runners {
		if n := strings.Count(runner, " ") + 1; len(words) > n && strings.Join(words[:n], " ") == runner {
			for n < len(words)-1 && strings.HasPrefix(words[n], "-") {
				if n++; n < len(words)-1 && among(words[n-1], "--extra --group --with --project --python --directory --package --env-file -p") {
					n++
				}
			}
			j.How, words = append(j.How, strings.Join(words[:n], " ")), words[n:]
		}
	}
	if len(words) > 1 && among(path.Base(words[0]), interpreters) && among(path.Ext(words[1]), scripts) {
		j.How, words = append(j.How, words[0]), words[1:]
	}
	j.How, j.Program = append(j.How, words[0]), programOf(words[0])
	if j.Program == "docker-compose" {
		j.Program, j.Targets = "docker", []string{"compose"}
	}
	for i, word := range words[1:] {
		option, _, _ := strings.Cut(word, "=")
		switch before := words[i]; {
		case among(option, cosmetic), among(before, "--reporter --maxfail --tb"), word == "--", word == "run" && j.Program == "npm":
		case among(option, repairs) && j.changesNothing():
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") || option != word:
			j.How = append(j.How, word)
		case strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !among(before, cosmetic) && slices.Contains(j.How, before):
			j.Values = append(j.Values, word)
		default:
			j.Targets = append(j.Targets, strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/"))
		}
	}
	return j
}

const (
	interpreters = "python python3 node tsx ts-node bun ruby php perl bash sh zsh"
	scripts      = ".py .js .mjs .cjs .ts .rb .php .pl .sh"
	testRunners  = "pytest unittest jest vitest mocha rspec phpunit"
)

// programOf gives a script one name, whether it is run by its path or as a module.
func programOf(word string) string {
	name := path.Base(word)
	if among(path.Ext(name), scripts) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	if ext := path.Ext(name); len(ext) > 1 && ext != ".exe" && strings.Trim(ext, ".0123456789") != "" {
		return ext[1:]
	}
	return cmp.Or(synonyms[name], name)
}

// verb is what the program is told to do.
func (j job) verb() string {
	switch {
	case among(j.Program, testRunners):
		return "test"
	case len(j.Targets) == 0:
		return ""
	}
	return j.Targets[0]
}

func (j job) tests() bool { return j.verb() == "test" }

// wraps reports whether j does what o did in the project's own way, as `make test` does for `pytest`, or in its environment, as `nix develop -c` does.
func (j job) wraps(o job) bool {
	runsTasks := among(j.Program, "make just task rake") || j.Program == "npm" && among(o.Program, "jest vitest mocha")
	own := (runsTasks && j.verb() == o.verb() || j.Program == o.verb()) && among(o.verb(), "test build lint install")
	operands := slices.Concat(j.Targets, j.Values)
	inside := (anyAmong(operands, "exec run develop shell") || strings.HasSuffix(j.Program, "-run")) && j.covers(o) &&
		slices.ContainsFunc(operands, func(word string) bool { return programOf(word) == o.Program })
	return j.Program != o.Program && (own || inside)
}

func (j job) same(o job) bool { return j.Program == o.Program && j.covers(o) && o.covers(j) }

func (j job) covers(o job) bool {
	return !slices.ContainsFunc(o.Targets, func(target string) bool {
		return !slices.Contains(j.Targets, target) && !slices.Contains(j.Values, target)
	})
}

// within reports whether o runs all of the job and more, as a folder's tests do a file's.
func (j job) within(o job) bool {
	holds := func(outer, inner string) bool {
		rest, found := strings.CutPrefix(inner, strings.TrimSuffix(strings.TrimSuffix(outer, "..."), "/"))
		return found && (rest == "" || outer == "..." || strings.HasPrefix(rest, "/") || strings.HasPrefix(rest, "::"))
	}
	if j.Program != o.Program || len(j.Targets) != len(o.Targets) || len(j.Targets) == 0 {
		return false
	}
	for i, target := range j.Targets {
		if !holds(o.Targets[i], target) {
			return false
		}
	}
	return true
}

// changedTo reports whether the same job is run in another way.
func (j job) changedTo(o job) bool {
	words := func(j job) []string { return slices.Sorted(slices.Values(slices.Concat(j.How, j.Values, j.Targets))) }
	return !slices.Equal(words(j), words(o))
}

// narrowedTo reports whether o runs only a part of the job, whose passing says little.
func (j job) narrowedTo(o job) bool {
	return slices.ContainsFunc(o.How, func(word string) bool {
		option, _, _ := strings.Cut(word, "=")
		return among(option, filters) && !slices.Contains(j.How, word) && !among(j.Program, "docker curl ssh")
	})
}

// changesNothing reports whether the job tests, tidies or records code, which cures no other job.
func (j job) changesNothing() bool {
	verb := j.verb()
	verb = verb[strings.LastIndexByte(verb, ':')+1:]
	return among(j.Program, "mypy pyright ruff black eslint prettier tsc gofmt goimports golangci-lint biome stylelint rubocop apply_patch patch hearsay") ||
		among(verb, "test tests lint vet fmt format fix check typecheck clippy list show") ||
		among(j.Program, "go cargo") && verb == "build" || j.Program == "git" && among(verb, "add commit stash branch apply restore mv pull push rebase merge") ||
		among(j.Program, "python node ruby") && len(j.Targets) == 0 || slices.Contains(j.How, "-c") && j.Program == "python"
}
