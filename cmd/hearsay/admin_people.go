package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"hearsay/review"
	"hearsay/store/account"
	"hearsay/web"
)

func (a *admin) personCommand() *cobra.Command {
	var n account.NewPerson
	add := a.command("add EMAIL", "Add a person or a service account", cobra.ExactArgs(1), func(r adminRun, args []string) error {
		n.Email = args[0]
		p, err := r.Accounts.AddPerson(r.ctx, review.Operator(), n)
		if err != nil {
			return err
		}
		return r.say("Added %s.", p.Email)
	})
	add.Flags().StringVar(&n.Name, "name", "", "the name to show")
	add.Flags().BoolVar(&n.Admin, "admin", false, "let them decide for every team")
	add.Flags().BoolVar(&n.Service, "service", false, "a service account, which cannot sign in")
	add.Flags().StringVar(&n.Sponsor, "sponsor", "", "the address of whoever gets a service account's mail")

	var heir string
	disable := a.personAction("disable", "End a person's tokens and sign-ins, and hand their claims on", func(r adminRun, p *review.Person) error {
		moved, err := r.Accounts.DisablePerson(r.ctx, review.Operator(), p.ID, heir)
		if err != nil {
			return err
		}
		return r.say("Disabled %s and handed on %s.", p.Email, counted(moved, "claim"))
	})
	disable.Flags().StringVar(&heir, "reassign", "", "who takes over their claims (default: an owner of each claim's team)")

	enable := a.personAction("enable", "Let a disabled person sign in again", func(r adminRun, p *review.Person) error {
		if err := r.Accounts.EnablePerson(r.ctx, review.Operator(), p.ID); err != nil {
			return err
		}
		return r.say("Enabled %s. They need new tokens.", p.Email)
	})
	return group("person", "Add, disable and list people", add, disable, enable, a.command("list", "List everyone", cobra.NoArgs, listPeople))
}

func (a *admin) personAction(verb, short string, run func(adminRun, *review.Person) error) *cobra.Command {
	return a.command(verb+" EMAIL", short, cobra.ExactArgs(1), func(r adminRun, args []string) error {
		p, err := r.dir.FindPerson("email", args[0])
		if err != nil {
			return err
		}
		return run(r, p)
	})
}

func listPeople(r adminRun, _ []string) error {
	rows := [][]string{{"EMAIL", "NAME", "STANDING"}}
	for _, p := range r.dir.AllPeople() {
		standing := labelsOf(label{p.Admin, "admin"}, label{p.Service, "service account"}, label{p.Disabled, "disabled"})
		for _, team := range r.dir.AllTeams() {
			if p.In(team.ID) {
				standing = append(standing, fmt.Sprint(p.Roles[team.ID], " of ", team.Slug))
			}
		}
		rows = append(rows, []string{p.Email, p.Name, strings.Join(standing, ", ")})
	}
	return r.table(rows)
}

type label struct {
	applies bool
	text    string
}

func labelsOf(labels ...label) (texts []string) {
	for _, l := range labels {
		if l.applies {
			texts = append(texts, l.text)
		}
	}
	return texts
}

func (r adminRun) table(rows [][]string) error {
	w := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}

func (a *admin) linkCommand() *cobra.Command {
	return a.personAction("link", "Print a one-time sign-in link", func(r adminRun, p *review.Person) error {
		last, err := r.BaseURL(r.ctx)
		if err != nil {
			return err
		}
		base, err := baseURL(cmp.Or(a.url, last), defaultListen)
		if err != nil {
			return err
		}
		secret, err := r.Accounts.AddLink(r.ctx, review.Operator(), p.ID)
		if err != nil {
			return err
		}
		return r.say("%s", web.SignInURL(base, secret))
	})
}

func (a *admin) tokenCommand() *cobra.Command {
	var token review.Token
	var days int
	add := a.personAction("add", "Print a new token for one of a person's agents", func(r adminRun, p *review.Person) error {
		if token.Person = p.ID; days != 0 {
			token.ExpiresAt = r.Now().Add(review.Days(days))
		}
		secret, err := r.Accounts.AddToken(r.ctx, review.Operator(), token)
		if err != nil {
			return err
		}
		return r.say("%s", secret)
	})
	add.Flags().StringVar(&token.Agent, "agent", "", "the agent that will use it, such as claude-code")
	add.Flags().BoolVar(&token.ReadOnly, "read-only", false, "let it recall but not write")
	add.Flags().BoolVar(&token.Checks, "checks", false, "let it report for hearsay check")
	add.Flags().IntVar(&days, "days", 0, "days until it expires (default: never)")

	revoke := a.command("revoke ID", "End a token, named by its id or by the token itself", cobra.ExactArgs(1), func(r adminRun, args []string) error {
		if err := r.Accounts.RevokeToken(r.ctx, review.Operator(), args[0]); err != nil {
			return err
		}
		return r.say("Revoked.")
	})
	return group("token", "Add, list and revoke agents' tokens", add, a.command("list [EMAIL]", "List tokens", cobra.MaximumNArgs(1), listTokens), revoke)
}

func listTokens(r adminRun, args []string) error {
	var person review.PersonID
	if len(args) > 0 {
		p, err := r.dir.FindPerson("email", args[0])
		if err != nil {
			return err
		}
		person = p.ID
	}
	tokens, err := r.Accounts.Tokens(r.ctx, review.Operator(), person)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "PERSON", "AGENT", "CREATED", "NOTES"}}
	for _, k := range tokens {
		notes := labelsOf(label{k.ReadOnly, "read-only"}, label{k.Checks, "checks"},
			label{!k.ExpiresAt.IsZero(), "until " + k.ExpiresAt.Format(time.DateOnly)}, label{!k.RevokedAt.IsZero(), "revoked"})
		rows = append(rows, []string{string(k.ID), r.dir.Person(k.Person).Email, k.Agent, k.CreatedAt.Format(time.DateOnly), strings.Join(notes, ", ")})
	}
	return r.table(rows)
}
