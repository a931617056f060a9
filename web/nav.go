package web

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/views"
)

// section is an entry of a navigation bar.
type section struct {
	label, path string
	// also lists the other paths whose pages belong to it.
	also []string
	// shown is nil for a section that everyone has.
	shown func(*review.Person) bool
}

var mainSections = []section{
	{label: "Queue", path: "/queue", also: []string{"/conflicts"}},
	{label: "Library", path: "/claims", also: []string{"/subjects", "/sessions"}},
	{label: "Dead ends", path: "/dead-ends"},
	{label: "Digest", path: "/digest"},
	{label: "Insights", path: "/insights"},
	{label: "Me", path: "/me"},
	{label: "Settings", path: "/settings", also: []string{"/tokens"}},
}

var settingsSections = []section{
	{label: "People", path: "/settings/people"},
	{label: "Teams", path: "/settings/teams"},
	{label: "Repositories", path: "/settings/repos"},
	{label: "Tokens", path: "/settings/tokens"},
	{label: "Mail", path: "/settings/mail", shown: (*review.Person).Reviews},
	{label: "Chat", path: chatPath, shown: (*review.Person).Reviews},
	{label: "Search", path: "/settings/search"},
	{label: "Audit log", path: "/settings/audit", shown: (*review.Person).Reviews},
	{label: "Erase", path: "/settings/erase", shown: func(p *review.Person) bool { return p.Admin }},
}

func tabs(sections []section, viewer *review.Person, path string) []views.Tab {
	if path == "/settings" {
		path = settingsSections[0].path
	}
	under := func(prefix string) bool { return path == prefix || strings.HasPrefix(path, prefix+"/") }
	var list []views.Tab
	for _, s := range sections {
		if s.shown == nil || s.shown(viewer) {
			list = append(list, views.Tab{Label: s.label, URL: s.path, Current: under(s.path) || slices.ContainsFunc(s.also, under)})
		}
	}
	return list
}

// navigate fills in the bars for the request's page.
func (r *request) navigate(awaiting int) {
	path, _, _ := strings.Cut(r.URL, "?")
	r.Nav, r.SettingsNav = tabs(mainSections, r.Viewer, path), tabs(settingsSections, r.Viewer, path)
	if awaiting > 0 {
		r.Nav[0].Count = views.QueueCount(awaiting)
	}
}
