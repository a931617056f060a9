package review

import (
	"strings"
	"testing"
)

func TestPathsOverlap(t *testing.T) {
	bounds := func(s string) Bounds {
		paths, except, _ := strings.Cut(s, " but ")
		return Bounds{Paths: strings.Fields(paths), ExceptPaths: strings.Fields(except)}
	}
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"", "api/**", true},
		{"api", "api/v1/*.go", true},
		{"api/**", "web/** api/x.go", true},
		{"**/*.go", "api/**", true},
		{"*/test/**", "api/*/unit.go", true},
		{"{api,web}/**", "web/x", true},
		{"api/**", "web/**", false},
		{"api/**", "api2/**", false},
		{"**/*.go", "web/**/*.ts", false},
		{"svc-a*/**", "svc-b*/**", false},
		{" but android/**", "android/app/**", false},
		{" but android/*.kt", "android/**", true},
	} {
		a, b := bounds(c.a), bounds(c.b)
		if a.PathsOverlap(b) != c.want || b.PathsOverlap(a) != c.want {
			t.Errorf("%q and %q: want %t", c.a, c.b, c.want)
		}
	}
}

func TestAGlobThatWouldTakeAgesIsRefused(t *testing.T) {
	for _, glob := range []string{strings.Repeat("{a,b}", 30), strings.Repeat("**/a/", 30)} {
		if CleanGlob("paths", &glob) == nil {
			t.Errorf("%s was accepted", glob)
		}
	}
}

func TestBracketsAlsoNameFolders(t *testing.T) {
	for _, c := range []struct {
		glob, file string
		want       bool
	}{
		{"app/[lang]/(store)/**", "app/[lang]/(store)/cart/page.tsx", true},
		{"app/users/[id]", "app/users/[id]/page.tsx", true},
		{"app/[id]/*.[jt]s", "app/[id]/route.ts", true},
		{"docs/[[...slug]]/**", "docs/[[...slug]]/page.tsx", true},
		{`app/\[id\]/**`, "app/[id]/page.tsx", true},
		{"{app,src}/[id].vue", "src/[id].vue", true},
		{"app/[id]/**", "app/[slug]/page.tsx", false},
		{"app/[id]/*.[jt]s", "app/[id]/route.cs", false},
	} {
		if err := CleanGlob("paths", &c.glob); err != nil || (Bounds{Paths: []string{c.glob}}).Cover([]string{c.file}) != c.want {
			t.Errorf("%s and %s: want %t (%v)", c.glob, c.file, c.want, err)
		}
	}
}
