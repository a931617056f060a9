package web

import (
	"cmp"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
	"hearsay/views/accounts"
)

func (s *Server) teamsPage(r *request) error {
	teams := slices.DeleteFunc(r.Dir.AllTeams(), func(t *review.Team) bool { return !readmodel.MaySeeTeam(r.Viewer, t.ID) })
	return r.render(accounts.TeamsPage(r.Frame, readmodel.Cut(teams, r.page("page"))))
}

func (s *Server) addTeam(r *request) error {
	team, err := s.store.Accounts.AddTeam(r.ctx, r.actor(), r.field("slug"))
	if err != nil {
		return s.showAgain(r, "team", err, "/settings/teams", s.teamsPage)
	}
	return r.redirect(views.Link(accounts.TeamURL(team.ID), "saved", "yes"))
}

// teamID returns the team in the path. Team zero would be the unassigned claims'.
func (r *request) teamID() review.TeamID { return cmp.Or(number[review.TeamID](r.c.Param("id")), -1) }

func (s *Server) teamPage(r *request) error {
	team := r.Dir.Teams[r.teamID()]
	if team == nil || !readmodel.MaySeeTeam(r.Viewer, team.ID) {
		return notFound("team")
	}
	members := slices.DeleteFunc(r.Dir.AllPeople(), func(p *review.Person) bool { return !p.In(team.ID) })
	rules, err := s.store.Accounts.GroupRules(r.ctx, team.ID)
	if err != nil {
		return err
	}
	sources, err := s.store.Accounts.RoleSources(r.ctx, team.ID)
	if err != nil {
		return err
	}
	return r.render(accounts.Team{
		Frame: r.Frame, Team: team, Members: readmodel.Cut(members, r.page("page")), Rules: rules, SSO: s.provider != nil, Sources: sources,
	}.Page())
}

func (s *Server) finishTeam(r *request, form string, err error) error {
	return s.finish(r, form, err, accounts.TeamURL(r.teamID()), s.teamPage)
}

// role reads a form's role, in which "none" takes a role away.
func (r *request) role() review.Role {
	if r.field("role") == "none" {
		return ""
	}
	return cmp.Or(review.Role(r.field("role")), review.RoleMember)
}

func (s *Server) setRole(r *request) error {
	p, err := r.Dir.FindPerson("email", r.field("email"))
	if err == nil && r.field("role") == "groups" {
		err = s.store.Accounts.FollowGroups(r.ctx, r.actor(), r.teamID(), p.ID)
	} else if err == nil {
		err = s.store.Accounts.SetRole(r.ctx, r.actor(), r.teamID(), p.ID, r.role())
	}
	if err == nil && p.ID == r.Viewer.ID && r.role() == "" {
		return r.redirect(views.Link("/settings/teams", "saved", "yes"))
	}
	return s.finishTeam(r, "member", err)
}

func (s *Server) setPolicy(r *request) error {
	settings := map[string]string{}
	for _, key := range review.PolicyKeys() {
		if r.form.Has(key.Name) {
			settings[key.Name] = r.field(key.Name)
		}
	}
	return s.finishTeam(r, "policy", s.store.Accounts.SetPolicy(r.ctx, r.actor(), r.teamID(), settings))
}

func (s *Server) setGroupRule(r *request) error {
	return s.finishTeam(r, "rule", s.store.Accounts.SetGroupRule(r.ctx, r.actor(), readmodel.GroupRule{Group: r.field("group"), Team: r.teamID(), Role: r.role()}))
}

func (s *Server) reposPage(r *request) error {
	repos := slices.DeleteFunc(r.Dir.AllRepos(), func(repo *review.Repo) bool { return !readmodel.MaySeeRepo(r.Viewer, repo) })
	slices.SortStableFunc(repos, func(a, b *review.Repo) int { return cmp.Compare(min(a.Team, 1), min(b.Team, 1)) })
	return r.render(accounts.ReposPage(r.Frame, readmodel.Cut(repos, r.page("page"))))
}

func (s *Server) addRepo(r *request) error {
	var repo *review.Repo
	team, err := r.team()
	if err == nil {
		if asked, err := s.askBeforeMove(r, r.field("repo"), team, "/settings/repos"); asked {
			return err
		}
		repo, err = s.store.Repos.Add(r.ctx, r.actor(), r.field("repo"), team, "")
	}
	if err != nil {
		return s.showAgain(r, "repo", err, "/settings/repos", s.reposPage)
	}
	return r.redirect(views.Link(accounts.RepoURL(repo.ID), "saved", "yes"))
}

// askBeforeMove draws the question, and reports that it did, if the form would
// take a repository from another team and has not been confirmed. A refusal is
// left to the change itself, which refuses alike.
func (s *Server) askBeforeMove(r *request, remote string, team review.TeamID, back string) (bool, error) {
	move, err := s.store.Repos.PreviewMove(r.ctx, r.actor(), remote, team)
	return s.ask(r, move, err, back)
}

func (s *Server) ask(r *request, move *readmodel.RepoMove, err error, back string) (bool, error) {
	switch code := review.CodeOf(err); {
	case code == review.Invalid || code == review.Forbidden || code == review.NotFound:
		return false, nil
	case err != nil:
		return true, err
	case move == nil || r.field("confirm") != "":
		return false, nil
	}
	if err := s.addNav(r); err != nil {
		return true, err
	}
	r.Form.Values = r.form
	return true, r.render(accounts.ConfirmMove(r.Frame, move, back))
}

// repo returns the repository in the path, if its settings are the viewer's.
func (r *request) repo() (*review.Repo, error) {
	repo := r.Dir.Repos[number[review.RepoID](r.c.Param("id"))]
	switch {
	case repo == nil || !readmodel.MaySeeRepo(r.Viewer, repo):
		return nil, notFound("repository")
	case !r.Viewer.Governs(repo.Team):
		return nil, review.Refuse(review.Forbidden, "Only an owner of its team, or an admin, can change a repository.").Try("Ask one.")
	}
	return repo, nil
}

func (s *Server) repoPage(r *request) error {
	repo, err := r.repo()
	if err != nil {
		return err
	}
	return r.render(accounts.RepoPage(r.Frame, repo))
}

// repoForm makes the handler of one of the forms on a repository's page.
func (s *Server) repoForm(r *request, form string, change func(*review.Repo, review.TeamID) error) error {
	repo, err := r.repo()
	if err != nil {
		return err
	}
	team, err := r.team()
	if err == nil {
		err = change(repo, team)
	}
	return s.finish(r, form, err, accounts.RepoURL(repo.ID), s.repoPage)
}

func (s *Server) changeRepo(r *request) error {
	repo, err := r.repo()
	if err != nil {
		return err
	}
	if team, err := r.team(); err == nil {
		if asked, err := s.askBeforeMove(r, repo.Key, team, accounts.RepoURL(repo.ID)); asked {
			return err
		}
	}
	return s.repoForm(r, "repo", func(repo *review.Repo, team review.TeamID) error {
		if team != 0 && team != repo.Team {
			if _, err := s.store.Repos.Add(r.ctx, r.actor(), repo.Key, team, ""); err != nil {
				return err
			}
		}
		if open := r.field("open") != ""; open != repo.Open {
			return s.store.Repos.SetOpen(r.ctx, r.actor(), repo.ID, open)
		}
		return nil
	})
}

func (s *Server) changeAliases(r *request) error {
	repo, err := r.repo()
	if err != nil {
		return err
	}
	if r.field("remove") == "" {
		move, err := s.store.Repos.PreviewAlias(r.ctx, r.actor(), repo.ID, r.field("repo"))
		if asked, err := s.ask(r, move, err, accounts.RepoURL(repo.ID)); asked {
			return err
		}
	}
	return s.repoForm(r, "alias", func(repo *review.Repo, _ review.TeamID) error {
		if r.field("remove") != "" {
			return s.store.Repos.RemoveAlias(r.ctx, r.actor(), repo.ID, r.field("repo"))
		}
		return s.store.Repos.AddAlias(r.ctx, r.actor(), repo.ID, r.field("repo"))
	})
}

func (s *Server) changeParts(r *request) error {
	return s.repoForm(r, "part", func(repo *review.Repo, team review.TeamID) error {
		switch glob := r.field("path"); {
		case glob == "":
			return review.BadField("path", "The path is empty.").Try("Give a glob such as services/search/**.")
		case r.field("remove") != "":
			return s.store.Repos.RemovePart(r.ctx, r.actor(), repo.ID, glob)
		default:
			_, err := s.store.Repos.Add(r.ctx, r.actor(), repo.Key, team, glob)
			return err
		}
	})
}

func (s *Server) auditPage(r *request) error {
	q := readmodel.AuditQuery{Everything: r.Param("show") == "all", Page: r.page("page")}
	if email := r.Param("actor"); email != "" {
		actor, err := r.Dir.FindPerson("actor", email)
		if err != nil {
			return err
		}
		q.Actor = actor.ID
	}
	events, err := s.store.Reports.Audit(r.ctx, r.Viewer.ID, q)
	if err != nil {
		return err
	}
	return r.render(accounts.AuditPage(r.Frame, events))
}

func (s *Server) erasePage(r *request) error {
	if err := onlyAdmins(r); err != nil {
		return err
	}
	return r.render(accounts.ErasePage(r.Frame))
}

func (s *Server) eraseByID(r *request) error {
	id := review.ClaimID(r.field("claim"))
	if err := s.erase(r, id); err != nil {
		return s.showAgain(r, "erase", err, "/settings/erase", s.erasePage)
	}
	return s.showErased(r, id)
}
