package web

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/account"
	"hearsay/views"
	"hearsay/views/accounts"
)

const peoplePath = "/settings/people"

func (s *Server) peoplePage(r *request) error {
	wanted := strings.ToLower(strings.TrimSpace(r.Param("q")))
	people := slices.DeleteFunc(r.Dir.AllPeople(), func(p *review.Person) bool {
		about := strings.ToLower(p.Name + " " + p.Email + " " + strings.Join(p.Groups, " "))
		return !readmodel.MaySeePerson(r.Viewer, p) || !strings.Contains(about, wanted)
	})
	p := accounts.People{Frame: r.Frame, People: readmodel.Cut(people, r.page("page"))}
	var err error
	if p.LastCalls, err = s.store.Reports.LastCalls(r.ctx, p.People.Rows); err != nil {
		return err
	}
	return r.render(p.Page())
}

// team reads a form's team. None is zero.
func (r *request) team() (review.TeamID, error) {
	if r.field("team") == "" {
		return 0, nil
	}
	team, err := r.Dir.FindTeam("team", r.field("team"))
	if err != nil {
		return 0, err
	}
	return team.ID, nil
}

func (s *Server) addPerson(r *request) error {
	n := account.NewPerson{
		Email: r.field("email"), Name: r.field("name"), Role: review.Role(r.field("role")),
		Admin: r.field("admin") != "", Service: r.field("service") != "", Sponsor: r.field("sponsor"),
	}
	var p *review.Person
	var err error
	if n.Team, err = r.team(); err == nil {
		p, err = s.store.Accounts.AddPerson(r.ctx, r.actor(), n)
	}
	switch {
	case err != nil:
		return s.showAgain(r, "invite", err, peoplePath, s.peoplePage)
	case p.Service:
		return r.redirect(views.Link(accounts.PersonURL(p.ID), "saved", "yes"))
	}
	return s.showLink(r, p)
}

func (s *Server) showLink(r *request, p *review.Person) error {
	secret, err := s.store.Accounts.AddLink(r.ctx, r.actor(), p.ID)
	if err != nil {
		return err
	}
	r.navigate(0)
	return r.render(accounts.NewLink(r.Frame, p, SignInURL(s.base, secret)))
}

// person returns the person in the path, if the viewer may open their settings.
func (r *request) person() (*review.Person, error) {
	p := r.Dir.People[r.personID()]
	if p == nil || !readmodel.MayOpenPerson(r.Viewer, p) {
		return nil, notFound("person")
	}
	return p, nil
}

func (r *request) personID() review.PersonID { return number[review.PersonID](r.c.Param("id")) }

func (s *Server) personPage(r *request) error {
	person, err := r.person()
	if err != nil {
		return err
	}
	p := accounts.Person{Frame: r.Frame, Person: person}
	if p.Tokens, err = s.tokens(r, person.ID, "tokens"); err == nil && r.Viewer.Admin {
		p.Issuers, err = s.store.Accounts.Issuers(r.ctx, person.ID)
	}
	if err != nil {
		return err
	}
	return r.render(p.Page())
}

func (s *Server) finishPerson(r *request, form string, err error) error {
	return s.finish(r, form, err, accounts.PersonURL(r.personID()), s.personPage)
}

func (s *Server) changePerson(r *request) error {
	change := account.PersonChange{Name: new(r.field("name"))}
	if r.Viewer.Admin || r.form.Has("admin") || r.form.Has("groups") {
		change.Admin, change.Groups = new(r.field("admin") != ""), new(split(r.field("groups"), ","))
	}
	return s.finishPerson(r, "person", s.store.Accounts.ChangePerson(r.ctx, r.actor(), r.personID(), change))
}

func (s *Server) addLink(r *request) error {
	p, err := r.person()
	if err != nil {
		return err
	}
	if err = s.once(r, "link"); err == nil {
		err = s.showLink(r, p)
	}
	if err != nil {
		return s.finishPerson(r, "access", err)
	}
	return nil
}

func (s *Server) unlink(r *request) error {
	return s.finishPerson(r, "access", s.store.Accounts.Unlink(r.ctx, r.actor(), r.personID()))
}

func (s *Server) addServiceToken(r *request) error {
	if _, err := r.person(); err != nil {
		return err
	}
	return s.addToken(r, r.personID(), accounts.PersonURL(r.personID()), s.personPage)
}

func (s *Server) disablePerson(r *request) error {
	_, err := s.store.Accounts.DisablePerson(r.ctx, r.actor(), r.personID(), r.field("reassign"))
	return s.finishPerson(r, "disable", err)
}

func (s *Server) enablePerson(r *request) error {
	return s.finishPerson(r, "disable", s.store.Accounts.EnablePerson(r.ctx, r.actor(), r.personID()))
}
