package capture

import (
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
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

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
	cosmetic = "-v -vv -vvv -q -x -s --verbose --quiet --silent --info --debug --stacktrace --tb --no-color --color -count"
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
	j.How = append(j.How, words[0])
	if j.Program = path.Base(words[0]); synonyms[j.Program] != "" {
		j.Program = synonyms[j.Program]
	}
	for i, word := range words[1:] {
		option, _, _ := strings.Cut(word, "=")
		switch before := words[i]; {
		case among(option, cosmetic), word == "--", word == "run" && j.Program == "npm":
		case strings.HasPrefix(word, "-") || option != word:
			j.How = append(j.How, word)
		case strings.HasPrefix(before, "-") && !strings.Contains(before, "=") && !among(before, cosmetic):
			j.Values = append(j.Values, word)
		default:
			j.Targets = append(j.Targets, strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/"))
		}
	}
	return j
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
	verb := ""
	if len(j.Targets) > 0 {
		verb = j.Targets[0][strings.LastIndexByte(j.Targets[0], ':')+1:]
	}
	return among(j.Program, "pytest jest vitest mypy pyright ruff black eslint prettier tsc gofmt goimports golangci-lint rspec rubocop apply_patch patch hearsay") ||
		among(verb, "test tests lint vet fmt format check typecheck clippy list show") ||
		among(j.Program, "go cargo") && verb == "build" || j.Program == "git" && among(verb, "add commit stash branch apply restore mv") ||
		among(j.Program, "python node ruby") && len(j.Targets) == 0 || slices.Contains(j.How, "-c") && j.Program == "python"
}

// isSetting reports whether a file sets up the build or the machine, and so is not the code under test.
func isSetting(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	if slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool { return among(dir, "testdata fixtures __snapshots__ locales") }) {
		return false
	}
	name := path.Base(file)
	return strings.HasPrefix(name, ".") || strings.Contains(name, ".config.") || strings.HasPrefix(name, "requirements") || strings.HasPrefix(name, "tsconfig") ||
		among(path.Ext(name), ".toml .ini .cfg .conf .properties .gradle .env .lock .mk") || strings.Contains(name, "compose.y") ||
		among(name, "makefile dockerfile gemfile package.json go.mod go.work pom.xml settings.xml build.gradle.kts cmakelists.txt hosts config")
}

// mistyped reports whether an error is about how the command was spelled.
func mistyped(lines string) bool {
	lines = strings.ToLower(lines)
	return slices.ContainsFunc([]string{"did you mean", "unrecognized argument", "unrecognized option", "unknown option", "unknown flag", "invalid option", "flag provided but"},
		func(phrase string) bool { return strings.Contains(lines, phrase) })
}

// inCode reports whether an error is one that editing the code usually cures.
func inCode(lines string) bool {
	lines = strings.ToLower(lines)
	return slices.ContainsFunc([]string{
		"assert", "expected", ", want ", "typeerror", "nameerror", "attributeerror", "syntaxerror", "indexerror", "valueerror", "nullpointer", "nil pointer",
		"undefined", "error[e", "error ts", "cannot find symbol", "not used", "never used", "index out of",
	}, func(phrase string) bool { return strings.Contains(lines, phrase) })
}

// setsUp reports whether a fix installs, generates, starts or configures something.
func setsUp(fix string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(fix, func(r rune) bool { return strings.ContainsRune(" :/._-", r) }), func(word string) bool {
		return among(word, "edit export source install ci sync generate gen codegen proto protoc mocks migrate seed reset up start restart clean cache node_modules use")
	})
}
