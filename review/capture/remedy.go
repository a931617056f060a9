package capture

import (
	"path"
	"slices"
	"strings"
)

// tookMoreThanCode reports whether a teammate could learn from how the job came to pass.
func (f failing) tookMoreThanCode(passed job) bool {
	setUp := slices.ContainsFunc(f.Fixes, setsUp)
	otherWay := !f.Job.same(passed) && passed.wraps(f.Job) || f.Job.same(passed) && f.Job.changedTo(passed)
	switch {
	case f.Job.Program == "git" && mentions(f.Error, routineInGit):
		return false
	case f.Recoded:
		return setUp || !inCode(f.Error) && otherWay && !mistyped(f.Error)
	}
	moved := f.Job.same(passed) && passed.Dir != "" && passed.Dir != f.Job.Dir
	return len(f.Fixes) > 0 || (otherWay || moved) && !mistyped(f.Error)
}

// endedBy reports whether a job that passes shows the failure to be over.
func (f failing) endedBy(j job) bool {
	if (f.Job.same(j) || f.Job.within(j)) && !f.Job.narrowedTo(j) {
		return true
	}
	// Other tests say nothing of a fault in the code, but any of them would have met a fault in the set-up.
	related := j.within(f.Job) || f.Job.same(j) || j.Program == f.Job.Program && j.tests() && f.Job.tests()
	return !inCode(f.Error) && (related && (slices.ContainsFunc(f.Fixes, setsUp) || !f.Recoded && len(f.Fixes) > 0) || !f.Recoded && j.wraps(f.Job))
}

const (
	// routineInGit are errors that come of working beside others, and that every agent knows its way out of.
	routineInGit = "fetch first,non-fast-forward,remote contains work,no upstream,would be overwritten,merge conflict,unmerged,nothing to commit,unstaged changes," +
		"divergent branches,did not match any,already exists"
	misspellings = "did you mean,unrecognized argument,unrecognized option,unknown option,unknown flag,invalid option,flag provided but"
	codeFaults   = "assert,expected, want ,typeerror:,nameerror,attributeerror,syntaxerror,indexerror,valueerror,nullpointer,nil pointer," +
		"undefined:,undefined (,undefined variable,undefined method,error[e,error ts,error cs,cannot find symbol,not used,never used,index out of"
)

func mentions(lines, list string) bool {
	lines = strings.ToLower(lines)
	return slices.ContainsFunc(strings.Split(list, ","), func(part string) bool { return strings.Contains(lines, part) })
}

// mistyped reports whether an error is about how the command was spelled.
func mistyped(lines string) bool { return mentions(lines, misspellings) }

// inCode reports whether an error is one that editing the code usually cures.
func inCode(lines string) bool { return mentions(lines, codeFaults) }

// setsUp reports whether a fix installs, generates, starts or configures something.
func setsUp(fix string) bool {
	return anyAmong(strings.FieldsFunc(fix, func(r rune) bool { return strings.ContainsRune(" :/._-", r) }),
		"edit export unset source activate install ci sync restore tidy download update upgrade init setup bootstrap prepare generate gen codegen proto protoc mocks "+
			"migrate seed reset db createdb up start restart docker clean cache node_modules use login auth config env chmod submodule lfs build")
}

// isSetting reports whether a file sets up the build or the machine, and so is not the code under test.
func isSetting(file string) bool {
	file = strings.ToLower(strings.ReplaceAll(file, `\`, "/"))
	if anyAmong(strings.Split(path.Dir(file), "/"), "testdata fixtures __snapshots__ locales") {
		return false
	}
	name, ext := path.Base(file), path.Ext(file)
	configures := among(ext, ".json .yml .yaml .xml") && mentions(path.Base(path.Dir(file))+"/"+name, "config,settings,application,compose,workspace")
	return configures || strings.HasPrefix(name, ".") || strings.Contains(name, ".config.") || strings.HasPrefix(name, "requirements") ||
		ext == "" && strings.HasSuffix(name, "file") ||
		among(ext, ".toml .ini .cfg .conf .config .properties .gradle .env .lock .mk .cmake .props .targets .csproj .sbt .gemspec .tfvars .nix .bazel .xcconfig") ||
		among(name, "package.json composer.json global.json go.mod go.work pom.xml build.gradle.kts settings.gradle.kts cmakelists.txt pubspec.yaml mix.exs setup.py hosts config")
}
