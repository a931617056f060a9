package insight

import (
	"testing"

	"hearsay/review/readmodel"
)

func TestNoCellStartsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", " \t@SUM(A1)": " \t'@SUM(A1)", "-Xmx2g is needed": "'-Xmx2g is needed", "a;=1": "a;'=1", "a\n+1": "a\n'+1", "a = b - c": "a = b - c",
	} {
		if got := inert(cell); got != want {
			t.Errorf("%q: %q, want %q", cell, got, want)
		}
	}
}

func TestLittleDataIsSaidAndNotDrawn(t *testing.T) {
	for _, l := range []*readmodel.Stats{
		{Weeks: make([]readmodel.WeekTally, 4)},
		{Weeks: []readmodel.WeekTally{{Recalls: 2, Writes: 3}}, Claims: []*readmodel.ClaimTally{{New: true, Served: 2, Echoes: 2}}},
	} {
		for _, m := range All(l) {
			if m.Lacking == "" || m.Figure != "" || m.Bars != nil {
				t.Errorf("%s shows %q and %d bars", m.Key, m.Figure, len(m.Bars))
			}
		}
	}
	if m := actionRate(&readmodel.Stats{Claims: []*readmodel.ClaimTally{{Served: 100}}}); m.Figure != "" {
		t.Errorf("with no report at all the action rate is %s", m.Figure)
	}
}
