package learn

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"hearsay/review/capture"
)

const recovery = `$ make test
! error: the ledger database refused the connection
$ docker compose up -d
$ make test
`

func TestPlantedLessonsAreFoundWithLittleNoise(t *testing.T) {
	for _, set := range []string{"tuning", "held-out"} {
		t.Run(set, func(t *testing.T) { score(t, set) })
	}
}

func score(t *testing.T, set string) {
	names := slices.Sorted(maps.Keys(formats))
	content, err := os.ReadFile("testdata/" + set + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	var planted, found, offers, noise int
	for i, script := range strings.Split(string(content), "\n== ")[1:] {
		kind, _, _ := strings.Cut(script, "\n")
		m := newMachine(t)
		m.session(names[i%len(names)], m.repo, turnsOf("> Go on with the ticket\n$ git status\n"+script))
		episodes := m.learn().Episodes
		hit := 0
		if slices.ContainsFunc(episodes, func(e Episode) bool { return string(e.Kind) == kind }) {
			hit = 1
		}
		if found, offers, noise = found+hit, offers+len(episodes), noise+len(episodes)-hit; kind != "none" {
			planted++
		}
		if len(episodes) != hit || hit == 0 && kind != "none" {
			t.Logf("%s: %d episodes in %s", set, len(episodes), script)
		}
	}
	t.Logf("%s: found %d of %d; %d of %d offers are noise", set, found, planted, noise, offers)
	if found == 0 || found*5 < planted*4 || noise*4 > offers {
		t.Errorf("%s: want 80%% found, and at most one offer in four noise", set)
	}
}

func TestWhatRecursIsOneEpisodeWithoutSecretsOrLocalFolders(t *testing.T) {
	m := newMachine(t)
	const secret = "s3cr3tPassw0rd"
	script := "$ cd " + m.repo + " && make test\n! " + m.repo + "/db/open.go:12: error: cannot reach postgres://app:" + secret + "@db/app\n$ docker compose up -d\n$ make test\n"
	for name := range formats {
		_, content := m.session(name, m.repo, turnsOf(script+"> No, we always use pnpm for packages, says "+name))
		if name == "claude" {
			m.write(filepath.Join(m.home, formats[name].path(m.repo, "fork")), content)
		}
	}
	report := m.learn()
	text, _ := json.Marshal(report.Episodes)
	if len(report.Episodes) != 2 || report.Episodes[0].Count != len(formats) || report.Episodes[1].Count != len(formats) || report.Skipped != 0 ||
		bytes.Contains(text, []byte(secret)) || bytes.Contains(text, []byte(m.repo)) {
		t.Errorf("skipped %d, and found %s", report.Skipped, text)
	}
}

func TestOnlyThisProjectsSessionsAreRead(t *testing.T) {
	for name := range formats {
		m := newMachine(t)
		inside, neighbour, clone := filepath.Join(m.repo, "web"), m.repo+"-web", filepath.Join(m.repo, "clone")
		m.write(filepath.Join(inside, "index.html"), "")
		m.write(filepath.Join(clone, ".git", "HEAD"), "ref: refs/heads/main\n")
		for _, dir := range []string{neighbour, clone, m.repo + "2", filepath.Dir(m.repo)} {
			m.session(name, dir, turnsOf(recovery+"> No, we never do that in "+dir))
		}
		m.session(name, inside, turnsOf(recovery))
		task, _ := Task(m.learn().Episodes, true)
		m.session(name, m.repo, append(turnsOf("$ ls"), turn{prompt: task + "No, we never do that"}))
		if r := m.learn(); r.Read != 2 || len(r.Episodes) != 1 || r.Episodes[0].Count != 1 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestDamageStopsNothingElse(t *testing.T) {
	for name := range formats {
		m := newMachine(t)
		turns := turnsOf("> Start\n$ cat big.log\n" + recovery)
		turns[1].output = strings.Repeat("a long \"line\"\n", 200_000)
		turns[2].output = strings.Repeat("compiling a package\n", 100_000) + turns[2].output
		path, content := m.session(name, m.repo, turns)
		content = strings.Replace(content, "\n", "\r\n{\"type\":\"from_the_future\"}\n\x00\xff\n[1]\n\n", 1)
		m.write(path, "\uFEFF"+content+`{"type":"user","message":{"con`)
		other, _ := m.session(name, m.repo, turnsOf(recovery))
		gone, _ := m.session(name, m.repo, nil)
		if os.Remove(other) != nil || os.Remove(gone) != nil || os.Symlink(m.repo, other) != nil || os.Symlink("gone", gone) != nil {
			t.Fatal("cannot make an unreadable transcript")
		}
		if r := m.learn(); len(r.Episodes) != 1 || r.Episodes[0].Kind != capture.Recovery || r.Skipped != 4 || len(r.Unreadable) != 2 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestCompressedAndOlderFilesAreRead(t *testing.T) {
	m := newMachine(t)
	path, content := m.session("codex", m.repo, turnsOf(recovery))
	encoder, _ := zstd.NewWriter(nil)
	m.write(path+".zst", string(encoder.EncodeAll([]byte(content), nil)))
	m.write(path, "")
	path, content = m.session("gemini", m.repo, turnsOf(recovery))
	m.write(strings.TrimSuffix(path, "l"), "{\n\"sessionId\": \"s\",\n\"messages\": [\n"+strings.ReplaceAll(strings.TrimSpace(content), "\n", ",\n")+"\n]}")
	m.write(path, "")
	if r := m.learn(); len(r.Episodes) != 1 || r.Episodes[0].Count != 2 || r.Unreadable != nil {
		t.Errorf("%+v", r)
	}
}

func TestErrorLinesAreNoEvidenceWhereTheyMayNotBeSent(t *testing.T) {
	m := newMachine(t)
	m.session("claude", m.repo, turnsOf(recovery))
	for _, send := range []bool{true, false} {
		if task, _ := Task(m.learn().Episodes, send); strings.Contains(task, `"output":"error: the ledger`) != send || strings.Contains(task, noErrors) == send {
			t.Errorf("sending errors is %v, and the task is:\n%s", send, task)
		}
	}
}

func TestAnEpisodeTellsWhatReallyHappened(t *testing.T) {
	for name := range formats {
		m := newMachine(t)
		m.session(name, m.repo, turnsOf(`$ pnpm install --frozen-lockfile
			! ERR_PNPM_OUTDATED_LOCKFILE Cannot install, as the lock file is not up to date
			~ .npmrc
			$ pnpm install --lockfile-only
			$ pnpm install --frozen-lockfile
			~ src/log.ts
			> No, we never log with console`))
		found := m.learn().Episodes
		if len(found) != 2 {
			t.Fatalf("%s: %+v", name, found)
		}
		var evidence []string
		for _, e := range found[1].Evidence {
			evidence = append(evidence, e.Command+e.Path)
		}
		const install = "pnpm install --frozen-lockfile"
		if found[0].After != "edit src/log.ts" || found[1].Passed != install || !slices.Equal(evidence, []string{install, ".npmrc", "pnpm install --lockfile-only", install}) {
			t.Errorf("%s: %+v", name, found)
		}
	}
}

func TestWorkInAnotherProjectIsNotOffered(t *testing.T) {
	m := newMachine(t)
	m.write(filepath.Join(m.repo+"-web", ".git", "HEAD"), "ref: refs/heads/main\n")
	m.write(filepath.Join(m.repo, "api", "go.mod"), "")
	for prefix, want := range map[string]int{
		"cd ../app-web && make": 0, "cd " + m.repo + "-web; make": 0, "make -C ../app-web": 0, "cd ../gone && make": 0, "cd api && make": 2, "cd ../api && make": 2,
	} {
		path, _ := m.session("claude", m.repo, turnsOf("$ ls\n"+strings.ReplaceAll(recovery, "make", prefix)+"> No, we never test that way"))
		if found := m.learn().Episodes; len(found) != want {
			t.Errorf("%s: %+v", prefix, found)
		}
		m.write(path, "")
	}
	path, content := m.session("codex", m.repo, append(turnsOf(recovery), turn{edited: m.repo + "-web/a.go"}, turn{prompt: "No, we never edit that"}))
	m.write(path, strings.ReplaceAll(content, `{\"cmd\"`, `{\"workdir\":\"../app-web\",\"cmd\"`))
	if found := m.learn().Episodes; found != nil {
		t.Errorf("with a working folder: %+v", found)
	}
}
