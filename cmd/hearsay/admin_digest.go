package main

import (
	"github.com/spf13/cobra"

	"hearsay/review"
)

func (a *admin) digestCommand() *cobra.Command {
	var slug string
	cmd := a.command("digest", "Queue this week's digest now; a running server sends it", cobra.NoArgs, func(r adminRun, _ []string) error {
		teams := r.dir.AllTeams()
		if slug != "" {
			team, err := r.dir.FindTeam("--team", slug)
			if err != nil {
				return err
			}
			teams = []*review.Team{team}
		}
		if len(teams) == 0 {
			return r.say("There is no team yet, so there is no digest.")
		}
		for _, team := range teams {
			if err := r.queueDigest(team); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().StringVar(&slug, "team", "", "only this team's (default: every team's)")
	return cmd
}

func (r adminRun) queueDigest(team *review.Team) error {
	got, err := r.Outbox.QueueDigest(r.ctx, team.ID)
	switch {
	case err != nil:
		return err
	case got.Channels > 0:
		return r.say("%s: queued for %s and %s.", team.Slug, counted(got.Queued, "recipient"), counted(got.Channels, "chat channel"))
	case got.Queued > 0:
		return r.say("%s: queued for %s.", team.Slug, counted(got.Queued, "recipient"))
	case got.Current > 0:
		return r.say("%s: this week's is sent or on its way, and nothing has changed since. It can be read at /digest.", team.Slug)
	case got.Empty > 0:
		return r.say("%s: the week is empty, so nothing is sent.", team.Slug)
	}
	return r.say("%s: nobody gets its digest. Give the team an owner, or opt in at /me.", team.Slug)
}
