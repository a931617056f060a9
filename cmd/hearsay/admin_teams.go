package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/review"
)

func (a *admin) teamCommand() *cobra.Command {
	add := a.command("add SLUG", "Add a team", cobra.ExactArgs(1), func(r adminRun, args []string) error {
		team, err := r.Accounts.AddTeam(r.ctx, review.Operator(), args[0])
		if err != nil {
			return err
		}
		return r.say("Added team %s.", team.Slug)
	})
	var role string
	member := a.command("member SLUG EMAIL", "Put a person in a team, or change their role", cobra.ExactArgs(2), func(r adminRun, args []string) error {
		return setRole(r, args, review.Role(cmp.Or(role, string(review.RoleMember))))
	})
	member.Flags().StringVar(&role, "role", string(review.RoleMember), "owner or member")
	remove := a.command("remove SLUG EMAIL", "Take a person out of a team", cobra.ExactArgs(2), func(r adminRun, args []string) error {
		return setRole(r, args, "")
	})
	list := a.command("list", "List the teams", cobra.NoArgs, func(r adminRun, _ []string) error {
		rows := [][]string{{"TEAM", "OWNERS"}}
		for _, team := range r.dir.AllTeams() {
			var owners []string
			for _, p := range r.dir.Owners(team.ID) {
				owners = append(owners, p.Email)
			}
			rows = append(rows, []string{team.Slug, strings.Join(owners, ", ")})
		}
		return r.table(rows)
	})
	return group("team", "Add teams and set who is in them", add, member, remove, list)
}

func setRole(r adminRun, args []string, role review.Role) error {
	team, errTeam := r.dir.FindTeam("team", args[0])
	p, errPerson := r.dir.FindPerson("email", args[1])
	if err := cmp.Or(errTeam, errPerson); err != nil {
		return err
	}
	if err := r.Accounts.SetRole(r.ctx, review.Operator(), team.ID, p.ID, role); err != nil {
		return err
	}
	return r.say("%s is now %s of %s.", p.Email, cmp.Or(role, "out"), team.Slug)
}

func (a *admin) repoCommand() *cobra.Command {
	var slug, glob string
	var yes bool
	add := a.command("add REMOTE", "Give a team a repository, or a part of a monorepo", cobra.ExactArgs(1), func(r adminRun, args []string) error {
		if slug == "" {
			return errors.New("a repository needs a team; name it with --team")
		}
		team, err := r.dir.FindTeam("team", slug)
		if err != nil {
			return err
		}
		if glob == "" {
			move, err := r.Repos.PreviewMove(r.ctx, review.Operator(), args[0], team.ID)
			if err != nil {
				return err
			}
			if err := r.confirmMove(move, yes); err != nil {
				return err
			}
		}
		repo, err := r.Repos.Add(r.ctx, review.Operator(), args[0], team.ID, glob)
		if err != nil {
			return err
		}
		return r.say("%s belongs to %s.", strings.TrimSpace(repo.Key+" "+glob), team.Slug)
	})
	add.Flags().StringVar(&slug, "team", "", "the team's slug")
	add.Flags().StringVar(&glob, "path", "", "the glob of the team's part, such as services/billing/**")
	add.Flags().BoolVar(&yes, "yes", false, "move another team's repository without asking")

	alias := a.command("alias REMOTE OTHER", "Make another remote name the same repository, as after a rename", cobra.ExactArgs(2), func(r adminRun, args []string) error {
		repo, err := r.dir.FindRepo("repo", args[0])
		if err != nil {
			return err
		}
		move, err := r.Repos.PreviewAlias(r.ctx, review.Operator(), repo.ID, args[1])
		if err == nil {
			err = r.confirmMove(move, yes)
		}
		if err == nil {
			err = r.Repos.AddAlias(r.ctx, review.Operator(), repo.ID, args[1])
		}
		if err != nil {
			return err
		}
		return r.say("Both remotes now name %s.", repo.Key)
	})
	alias.Flags().BoolVar(&yes, "yes", false, "merge a repository that agents have used without asking")
	return group("repo", "Assign repositories to teams", add, alias, a.command("list", "List the repositories", cobra.NoArgs, listRepos))
}

func listRepos(r adminRun, _ []string) error {
	rows := [][]string{{"REPOSITORY", "TEAM", "NOTES"}}
	for _, repo := range r.dir.AllRepos() {
		notes := labelsOf(label{repo.Open, "open to the organisation"})
		for _, part := range repo.Parts {
			notes = append(notes, part.Glob+" is "+r.dir.Team(part.Team).Slug+"'s")
		}
		for _, alias := range repo.Aliases {
			notes = append(notes, "also "+alias)
		}
		rows = append(rows, []string{repo.Key, cmp.Or(r.dir.Team(repo.Team).Slug, "(unassigned)"), strings.Join(notes, ", ")})
	}
	return r.table(rows)
}

func (a *admin) policyCommand() *cobra.Command {
	cmd := a.command("policy SLUG [key=value…]", "Show or change a team's policy", cobra.MinimumNArgs(1), func(r adminRun, args []string) error {
		team, err := r.dir.FindTeam("team", args[0])
		if err != nil {
			return err
		}
		settings := map[string]string{}
		for _, arg := range args[1:] {
			key, value, ok := strings.Cut(arg, "=")
			if !ok {
				return fmt.Errorf("%q is not a setting; write it like repo_gate=review", arg)
			}
			settings[key] = value
		}
		if err := r.Accounts.SetPolicy(r.ctx, review.Operator(), team.ID, settings); err != nil {
			return err
		}
		if r.dir, err = r.Directory(r.ctx); err != nil {
			return err
		}
		var lines []string
		for _, key := range review.PolicyKeys() {
			lines = append(lines, key.Name+"="+key.Get(&r.dir.Team(team.ID).Policy))
		}
		return r.say("%s", strings.Join(lines, "\n"))
	})
	cmd.Long = cmd.Short + ".\n"
	for _, key := range review.PolicyKeys() {
		cmd.Long += fmt.Sprintf("\n  %-21s %s", key.Name, key.Help)
	}
	return cmd
}
