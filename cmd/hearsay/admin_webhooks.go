package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/review"
)

func (a *admin) webhookCommand() *cobra.Command {
	return group("webhook", "Manage teams' chat channels",
		a.addWebhookCommand(),
		a.command("list", "List the webhooks, without their URLs", cobra.NoArgs, listWebhooks),
		a.command("test ID", "Queue a test message; a running server sends it", cobra.ExactArgs(1), func(r adminRun, args []string) error {
			if err := r.Outbox.TestWebhook(r.ctx, review.Operator(), webhookID(args[0])); err != nil {
				return err
			}
			return r.say("Queued. `hearsay admin webhook list` shows how it went.")
		}),
		a.command("remove ID", "Remove a webhook", cobra.ExactArgs(1), func(r adminRun, args []string) error {
			if err := r.Outbox.RemoveWebhook(r.ctx, review.Operator(), webhookID(args[0])); err != nil {
				return err
			}
			return r.say("Removed.")
		}),
	)
}

func webhookID(text string) review.WebhookID {
	id, _ := strconv.ParseInt(text, 10, 64) // Anything else names no webhook.
	return review.WebhookID(id)
}

func (a *admin) addWebhookCommand() *cobra.Command {
	var format, name string
	var cmd *cobra.Command
	cmd = a.command("add SLUG URL", "Give a team a chat channel; a URL of - is read from standard input", cobra.ExactArgs(2), func(r adminRun, args []string) error {
		slug, address := args[0], args[1]
		// With the arguments swapped, the refusal of the team would repeat the URL.
		if _, err := review.CleanSlug("team", slug); err != nil {
			return review.BadField("team", "The first argument is not a team's slug.").Try("Give the team first, then the URL.")
		}
		team, err := r.dir.FindTeam("team", slug)
		if err == nil && address == "-" {
			var content []byte
			content, err = io.ReadAll(cmd.InOrStdin())
			address = string(review.ToUTF8(content))
		}
		if err != nil {
			return err
		}
		secret, err := r.Outbox.AddWebhook(r.ctx, review.Operator(), team.ID, review.WebhookFormat(format), address, name)
		if err != nil {
			return err
		}
		return r.say("%s", cmp.Or(secret, "Added a chat channel to "+team.Slug+"."))
	})
	cmd.Flags().StringVar(&format, "format", string(review.FormatSlack), "slack (also for Mattermost), teams, or json, which prints its signing secret")
	cmd.Flags().StringVar(&name, "name", "", "what Settings and the list call it, such as #payments-alerts")
	return cmd
}

func listWebhooks(r adminRun, _ []string) error {
	all, err := r.Outbox.Webhooks(r.ctx, review.Operator())
	if err == nil && len(all) == 0 {
		return r.say("There is no webhook. `hearsay admin webhook add` adds one.")
	}
	for _, w := range all {
		status := cmp.Or(string(w.Last.State), "nothing sent yet")
		if w.NoURL {
			status = "restored without its URL; remove it and add it again"
		} else if w.Last.Fault != "" {
			status = fmt.Sprintf("%s: %s", status, w.Last.Fault)
		}
		err = review.FirstError(err, r.say("%d\t%s\t%s\t%s\t%s", w.ID, strings.TrimSpace(r.dir.Team(w.Team).Slug+" "+w.Name), w.Format, w.Site, status))
	}
	return err
}
