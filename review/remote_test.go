package review

import (
	"strings"
	"testing"
)

var remotes = map[string][]string{
	"example.com/acme/billing": {
		"git@example.com:acme/billing.git", "ssh://git@example.com:2222/acme/billing", "https://Example.com/Acme/Billing.git/",
		"https://ann:p@ss/word@example.com:8443/acme/billing", "git://example.com/acme/billing", " example.com:acme/billing\n",
		"git@example.com:/acme/billing", "git+ssh://git@example.com:acme/billing.git", "example.com:8443/acme/billing",
		"https://example.com/acme/billing/.git", "https://example.com/acme/billing?token=x#main",
	},
	"example.com/1234/app":           {"git@example.com:1234/app.git", "https://example.com/1234/app"},
	"example.com/a-b/c":              {"git@example.com:a-b/c.git"},
	"example.com/a/b-c":              {"git@example.com:a/b-c.git", "https://example.com/a/b-c.git"},
	"example.com/group/sub/app":      {"git@example.com:group/sub/app.git"},
	"github.com/acme/app":            {"ssh://git@ssh.github.com:443/acme/app.git"},
	"dev.azure.com/acme/my shop/app": {"git@ssh.dev.azure.com:v3/acme/My%20Shop/app", "https://acme@dev.azure.com/acme/My%20Shop/_git/app"},
	"dev.azure.com/acme/shop/app": {
		"https://acme.visualstudio.com/Shop/_git/app", "https://acme.visualstudio.com/DefaultCollection/Shop/_git/app",
		"acme@vs-ssh.visualstudio.com:v3/acme/Shop/app", "acme.visualstudio.com/shop/_git/app",
	},
	"dev.azure.com/acme/app/app": {"https://dev.azure.com/acme/_git/app", "https://acme.visualstudio.com/_git/app", "git@ssh.dev.azure.com:v3/acme/app/app"},
	"git.example.com/pay/app": {
		"https://ann@git.example.com/scm/PAY/app.git", "ssh://git@git.example.com:7999/pay/app.git", "https://git.example.com/bitbucket/scm/pay/app.git",
		"https://git.example.com/a/pay/app", "ssh://ann@git.example.com:29418/pay/app",
	},
	"gerrit.example.com/app":      {"https://gerrit.example.com/a/app", "https://gerrit.example.com/r/a/app"},
	"git.example.com/scm/pay/app": {"git@git.example.com:scm/pay/app.git"},
	"gitlab.com/a/pay/app":        {"https://gitlab.com/a/pay/app.git", "git@gitlab.com:a/pay/app.git"},
	"example.com/scm/app":         {"https://example.com/scm/app.git"},
	"local/srv/git/app":           {"/srv/git/app.git", "file:///srv/git/app"},
	"[::1]/acme/app":              {"ssh://git@[::1]:22/acme/app.git"},
}

func TestEveryFormOfARemoteGivesOneKey(t *testing.T) {
	for want, forms := range remotes {
		for _, form := range append(forms, want) {
			if got, err := RepoKey(form); got != want {
				t.Errorf("%q gives %q (%v), want %q", form, got, err, want)
			}
		}
	}
	for _, bad := range []string{"", "billing", "https://ann:secret@example.com", "a b/c", "example.com/a\x00", "example.com/" + strings.Repeat("x", 400)} {
		if got, err := RepoKey(bad); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %q and %v", bad, got, err)
		}
	}
}

func FuzzRepoKey(f *testing.F) {
	for _, forms := range remotes {
		for _, form := range forms {
			f.Add(form)
		}
	}
	f.Add("dev.azure.com/a/_git.git/.git/_git")
	f.Add("ssh://[://]:22/a")
	f.Fuzz(func(t *testing.T, remote string) {
		key, err := RepoKey(remote)
		if err != nil {
			return
		}
		if again, err := RepoKey(key); again != key || strings.Contains(key, "@") {
			t.Errorf("%q gives %q, which gives %q (%v)", remote, key, again, err)
		}
	})
}

func TestTheLikelyRepositoryHasTheSameName(t *testing.T) {
	known := []string{"example.com/other/billing", "example.com/acme/billing", "example.com/acme/ledger"}
	for unknown, want := range map[string]string{"mirror.example.com/acme/billing": known[1], "example.com/ann/ledger": known[2], "example.com/acme/blog": ""} {
		if got := LikelyRepo(unknown, known); got != want {
			t.Errorf("%s is taken for %q", unknown, got)
		}
	}
}
