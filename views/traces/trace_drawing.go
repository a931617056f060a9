// Package traces draws where a claim went, and what a session was told.
package traces

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

// The picture's measures, in its own units.
const (
	spreadWidth  = 1040
	spreadLeft   = 200
	spreadRight  = 100
	laneHeight   = 62
	axisHeight   = 30
	timeTicks    = 4
	labelLetters = 30
	letterWidth  = 6
)

// picture is a trace laid out: a lane for each hop's sessions and another for
// what they wrote, with time running to the right in the order of the log.
type picture struct {
	height int
	lanes  []lane
	nodes  []node
	edges  []edge
	ticks  []node
}

type lane struct {
	top         int
	name, about string
	shaded      bool
}

type node struct {
	x, y, lane   int
	seq          review.Seq
	at           time.Time
	class        string
	label, title string
	square       bool
	// key names the node, and from the node that it came by.
	key, from string
}

type edge struct{ path, class string }

const originKey = "origin"

func draw(f views.Frame, c *review.Claim, d readmodel.Drawing) picture {
	var pic picture
	pic.lanes = []lane{{name: "The claim"}}
	pic.nodes = []node{{key: originKey, seq: c.Seq, at: c.CreatedAt, class: "writer", square: true, label: c.Text, title: "Written by " + f.NameOf(c.Author)}}
	for hop := 1; ; hop++ {
		sessions, claims := sessionNodes(f, d.Sessions, hop), claimNodes(d.Claims, hop)
		if len(sessions) == 0 {
			break
		}
		pic.addLane(lane{name: "Hop " + views.ID(hop), about: "sessions", shaded: true}, sessions)
		pic.addLane(lane{about: "what they wrote"}, claims)
	}
	pic.place()
	pic.connect()
	return pic
}

func sessionNodes(f views.Frame, sessions []readmodel.Exposed, hop int) []node {
	var nodes []node
	for _, s := range sessions {
		if s.Hops != hop {
			continue
		}
		n := node{key: "s" + views.ID(s.Session), from: "c" + string(s.Claim), seq: s.Seq, at: s.At, label: f.NameOf(s.Who.Person)}
		n.title = n.label + ": " + exposureWords(s) + ", " + views.Exact(s.At)
		switch {
		case s.Via == review.ViaParent || s.Via == review.ViaPerson:
			n.class, n.from = "inherited", "s"+views.ID(s.From)
		case s.Via == review.ViaWrote:
			n.class = "writer"
		case s.Channel.Pushed():
			n.class = "pushed"
		}
		if hop == 1 && n.class != "inherited" {
			n.from = originKey
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func claimNodes(claims []readmodel.Descendant, hop int) []node {
	var nodes []node
	for _, c := range claims {
		if c.Hops != hop {
			continue
		}
		nodes = append(nodes, node{
			key: "c" + string(c.Claim), from: "s" + views.ID(c.Session), seq: c.Seq, at: c.What.CreatedAt, class: "derived", square: true,
			label: c.What.Text, title: "Claim " + string(c.Claim) + ", " + views.Exact(c.What.CreatedAt),
		})
	}
	return nodes
}

func (pic *picture) addLane(l lane, nodes []node) {
	if len(nodes) == 0 {
		return
	}
	l.top = len(pic.lanes) * laneHeight
	for _, n := range nodes {
		n.lane = len(pic.lanes)
		pic.nodes = append(pic.nodes, n)
	}
	pic.lanes = append(pic.lanes, l)
}

// place spaces nodes by their order, not their clock, so that a burst stays legible.
func (pic *picture) place() {
	slices.SortStableFunc(pic.nodes, func(a, b node) int { return cmp.Compare(a.seq, b.seq) })
	pic.height = len(pic.lanes)*laneHeight + axisHeight
	last := max(len(pic.nodes)-1, 1)
	step := min(140, float64(spreadWidth-spreadLeft-spreadRight)/float64(last))
	every := max(1, (last+timeTicks-1)/timeTicks)
	for i := range pic.nodes {
		n := &pic.nodes[i]
		n.x, n.y = spreadLeft+int(float64(i)*step), pic.lanes[n.lane].top+laneHeight/2-6
		if i%every == 0 {
			pic.ticks = append(pic.ticks, *n)
		}
	}
	for i := range pic.nodes {
		pic.nodes[i].label = pic.fitLabel(i)
	}
}

// fitLabel cuts a node's label to the room beside its neighbours in the lane.
func (pic *picture) fitLabel(i int) string {
	n, letters := pic.nodes[i], labelLetters
	for j, other := range pic.nodes {
		if j != i && other.lane == n.lane {
			letters = min(letters, max(other.x-n.x, n.x-other.x)/letterWidth-1)
		}
	}
	if letters < 6 {
		return ""
	}
	// The picture has no way to show an invisible character; the lists do.
	visible := strings.FieldsFunc(n.label, func(r rune) bool { return unicode.IsSpace(r) || views.Invisible(0, r) })
	return review.Clip(strings.Join(visible, " "), letters)
}

func (pic *picture) connect() {
	byKey := map[string]node{}
	for _, n := range pic.nodes {
		byKey[n.key] = n
	}
	for _, n := range pic.nodes {
		from, drawn := byKey[n.from]
		if !drawn {
			continue
		}
		e := edge{path: fmt.Sprintf("M%d %dC%d %d %d %d %d %d", from.x, from.y, (from.x+n.x)/2, from.y, n.x, (from.y+n.y)/2, n.x, n.y)}
		if n.class == "inherited" {
			e = edge{class: n.class, path: fmt.Sprintf("M%d %dQ%d %d %d %d", from.x, from.y, (from.x+n.x)/2, n.y-36, n.x, n.y)}
		}
		pic.edges = append(pic.edges, e)
	}
}

// exposureWords says in a word or two how a session came to be exposed.
func exposureWords(s readmodel.Exposed) string {
	switch s.Via {
	case review.ViaWrote:
		return "wrote it"
	case review.ViaConfirmed:
		return "confirmed it"
	case review.ViaFile:
		return "in a file"
	case review.ViaParent, review.ViaPerson:
		return "inherited"
	}
	return views.Choose(s.Channel.Pushed(), "pushed", "pulled")
}
