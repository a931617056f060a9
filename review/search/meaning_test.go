package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomDirection(seed uint64) []float32 {
	r, values := rand.New(rand.NewPCG(seed, 1)), make([]float32, 384)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return values
}

// near returns a direction with about this cosine to that of seed 0.
func near(cosine float64, seed uint64) []float32 {
	values := randomDirection(seed + 1)
	for i, x := range randomDirection(0) {
		values[i] = float32(cosine)*x + float32(math.Sqrt(1-cosine*cosine))*values[i]
	}
	return values
}

var asked = &Meaning{Vectors: []Vector{NewVector(randomDirection(0))}}

// putNear adds a document with a vector at each cosine to the one asked.
func putNear(x *Index, text string, cosines ...float64) {
	d := Doc{ID: text, Partitions: repo, Text: text}
	x.Put(d)
	var vectors Vectors
	for _, cosine := range cosines {
		vectors = append(vectors, NewVector(near(cosine, uint64(x.Len())))...)
	}
	x.SetVectors(text, d.Source(), vectors)
}

func TestFourBitsKeepTheCosine(t *testing.T) {
	for seed, cosine := range []float64{-0.9, -0.3, 0, 0.2, 0.5, 0.8, 1} {
		a, b := randomDirection(0), near(cosine, uint64(seed))
		var ab, aa, bb float64
		for i := range a {
			ab, aa, bb = ab+float64(a[i]*b[i]), aa+float64(a[i]*a[i]), bb+float64(b[i]*b[i])
		}
		if got, want := float64(NewVector(a).Cosine(NewVector(b))), ab/math.Sqrt(aa*bb); math.Abs(got-want) > 0.025 {
			t.Errorf("got %f, want %f", got, want)
		}
	}
}

func TestMeaningFindsWhatSharesNoWordAndAPullHasAFloor(t *testing.T) {
	x := New()
	putNear(x, "unrelated", -0.1)
	q := Query{Text: "early return", Partitions: repo, Meaning: asked}
	wantIDs(t, x.Search(q))
	putNear(x, "by its text", 0.5)
	putNear(x, "by a cue", 0, 0.7)
	wantIDs(t, x.Search(q), "by a cue", "by its text")
	q.Partitions = []Partition{"another"}
	wantIDs(t, x.Search(q))
}

func TestWordsStillFindWhatTheModelMissesOrHasNotRead(t *testing.T) {
	x := New()
	putNear(x, "Raise DB_READ_TIMEOUT", 0)
	x.Put(Doc{ID: "unread", Partitions: repo, Text: "The read timeout is 30 seconds"})
	for _, push := range []bool{false, true} {
		if got := ids(x.Search(Query{Text: "read timeout", Partitions: repo, Meaning: asked, Push: push})); len(got) != 2 {
			t.Errorf("push %v: got %q", push, got)
		}
	}
}

func TestAPushMustStandOut(t *testing.T) {
	for _, c := range []struct {
		name         string
		best, others float64
		idle         float32
		pushed       bool
	}{
		{"a task, and one claim near it", 0.4, 0, -0.5, true},
		{"the same for a prompt that sets no work going", 0.4, 0, 0.5, false},
		{"a task that is as near to every claim", 0.4, 0.35, -0.5, false},
		{"many claims on the very topic", 0.85, 0.8, 0.5, true},
	} {
		x := New()
		for i := range 30 {
			putNear(x, fmt.Sprint("other ", i), c.others)
		}
		putNear(x, "best", c.best)
		got := ids(x.Search(Query{Text: "zebra", Partitions: repo, Push: true, Meaning: &Meaning{Vectors: asked.Vectors, Idle: c.idle}}))
		if slices.Contains(got, "best") != c.pushed {
			t.Errorf("%s: pushed %q", c.name, got)
		}
	}
}

func TestVectorsLastAsLongAsTheirPassages(t *testing.T) {
	x := New()
	d := Doc{ID: "a", Partitions: repo, Text: "text", Cues: []string{"cue"}}
	want := func(unread ...string) {
		t.Helper()
		if got := x.Unread(10); !slices.Equal(got, unread) || x.Pending() != len(unread) {
			t.Errorf("%q are unread and %d pending, want %q", got, x.Pending(), unread)
		}
	}
	x.Put(d)
	x.Put(Doc{ID: "b", Partitions: repo})
	want("b", "a")
	x.Put(Doc{ID: "b"})
	first := d.Source()
	x.SetVectors("a", first, nil)
	want()
	d.Partitions, d.Why = []Partition{"team"}, "a reason"
	x.Put(d)
	want()
	d.Cues = nil
	x.Put(d)
	if x.SetVectors("a", first, nil) {
		t.Error("vectors of the former cues were taken")
	}
	want("a")
	x.SetVectors("a", d.Source(), nil)
	x.ForgetVectors("a")
	want("a")
}

func TestARequestBesideALongPasteIsFound(t *testing.T) {
	const port = "The staging database listens on port 5433, behind the pooler that the platform team runs for us"
	x := indexOf(port, "Invoices go out on Mondays")
	var log strings.Builder
	for i := range 60 {
		fmt.Fprintf(&log, "09:14:%02d worker%d finished batch %d\n", i, i, 7000+i)
	}
	const question = "Which port does the staging database listen on?"
	for _, text := range []string{log.String() + question + "\n", question + "\n" + log.String()} {
		wantIDs(t, x.Search(Query{Text: text, Partitions: repo, Push: true}), port)
	}
	wantIDs(t, x.Search(Query{Text: log.String(), Partitions: repo, Push: true}))
}

func TestAPullThatSharesOnlyAnEverydayWordGetsNothing(t *testing.T) {
	x := indexOf("Use pnpm")
	wantIDs(t, x.Search(Query{Text: "what do penguins use for nests?", Partitions: repo}))
	wantIDs(t, x.Search(Query{Text: "what do penguins use for nests?", Partitions: repo, EveryMatch: true}), "Use pnpm")
	wantIDs(t, x.Search(Query{Text: "what do we use?", Partitions: repo}), "Use pnpm")
}

func TestWordEndingsInOtherLanguages(t *testing.T) {
	cases := map[string]string{
		"Миграции запускаются перед деплоем":          "миграция",
		"تعمل الاختبارات كل ليلة":                     "اختبار",
		"கோப்புகள் தினமும் நீக்கப்படும்":              "கோப்பு",
		"Die Datenbanken werden nachts gesichert":     "Datenbank",
		"Las migraciones se ejecutan por la noche":    "migración",
		"Les sauvegardes sont chiffrées chaque nuit":  "chiffrer",
		"Le librerie vanno aggiornate ogni mese":      "libreria",
		"Os relatórios são gerados à noite":           "relatório",
		"De wachtwoorden staan in de kluis":           "wachtwoord",
		"Nycklarna byts varje månad":                  "nycklar",
		"Ændringerne skal godkendes først":            "ændring",
		"Tjenestene startes hver morgen":              "tjeneste",
		"Salasanat ovat tietokannassa salattuina":     "tietokannan",
		"A naplókat minden este töröljük":             "napló",
		"Fișierele sunt șterse în fiecare noapte":     "fișier",
		"Sunucular her gece yeniden başlatılır":       "sunucu",
		"Déantar an tástáil gach oíche":               "dtástáil",
		"The portal is commanded by the night worker": "commands",
	}
	x := New()
	for text := range cases {
		x.Put(Doc{ID: text, Partitions: repo, Text: text})
	}
	for text, query := range cases {
		for _, push := range []bool{false, true} {
			if got := ids(x.Search(Query{Text: query, Partitions: repo, Push: push})); !slices.Equal(got, []string{text}) {
				t.Errorf("%q, push %v: found %q", query, push, got)
			}
		}
	}
	// English is cut by its own stemmer alone.
	wantIDs(t, x.Search(Query{Text: "port", Partitions: repo}))
}

// BenchmarkMeaning searches 5,000 documents, each with a text and three cues.
func BenchmarkMeaning(b *testing.B) {
	x := New()
	for i := range 5000 {
		putNear(x, fmt.Sprint("claim ", i), 0, 0.1, 0.2, 0.3)
	}
	for b.Loop() {
		x.Search(Query{Text: "a claim", Partitions: repo, Meaning: asked, Limit: 50, Push: true})
	}
}

func TestSignsAloneSeldomUnderrateACosine(t *testing.T) {
	r, under := rand.New(rand.NewPCG(1, 2)), 0
	const pairs = 2000
	for i := range pairs {
		a, b, mix := make([]float32, 384), make([]float32, 384), float32(i%10)/10
		for k := range a {
			a[k] = float32(r.NormFloat64())
			b[k] = mix*a[k] + (1-mix)*float32(r.NormFloat64())
		}
		if v, o := NewVector(a), NewVector(b); v.cosineBound(o) < v.Cosine(o) {
			under++
		} else if mix == 0 && v.cosineBound(o) > 0.55 {
			t.Errorf("unrelated vectors may be as close as %.2f", v.cosineBound(o))
		}
	}
	if under > pairs/100 {
		t.Errorf("%d of %d were underrated", under, pairs)
	}
}
