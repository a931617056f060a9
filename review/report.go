package review

import "time"

// Report is a session's word that a claim is wrong or outdated.
type Report struct {
	Signal Signal
	Person PersonID
	// Repo is where the session worked.
	Repo RepoID
	Note string
	At   time.Time
}

// Withdraws reports whether a person's feedback ends the claim. An author may
// take back their own candidate, unless they have left the team that shares it.
func (d *Directory) Withdraws(p *Person, c *Claim, signal Signal) bool {
	return signal == SignalWrong && c.State == Candidate && c.Author == p.ID && (!c.Scope.Shared() || d.Belongs(p, c))
}

// SharesNote reports whether a session may be shown a report's note. Nobody has
// reviewed those words, so they go no further than a candidate from that session would.
func (d *Directory) SharesNote(r Reader, report Report) bool {
	repo := d.Repo(report.Repo)
	return r.Person.ID == report.Person || r.Repo == report.Repo && repo.Team != 0 &&
		repo.Has(d.Person(report.Person)) && repo.Has(r.Person) && d.Team(repo.Team).Policy.RepoGate == GateOpen
}

// ReportedAs lists the claim, and those whose open reports it has inherited.
func (c *Claim) ReportedAs() []ClaimID {
	ids := []ClaimID{c.ID}
	for _, a := range c.Asks {
		if (a.Kind == AskWrong || a.Kind == AskOutdated) && a.Other != "" {
			ids = With(ids, a.Other)
		}
	}
	return ids
}
