package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/web/wire"
)

type rememberFlags struct {
	claim     wire.ClaimBody
	evidence  review.Evidence
	anchors   []string
	checks    []string
	basedOn   []string
	json      bool
	noCompare bool
}

func rememberCommand() *cobra.Command {
	var f rememberFlags
	cmd := &cobra.Command{
		Use:   "remember TEXT",
		Short: "Write a claim",
		Example: `  hearsay remember "The build requires JDK 17" --why "Production runs 17" \
    --subject build --property "jdk version" --value 17 \
    --command "java -version" --printed "openjdk 17.0.15" --anchor ci/Dockerfile`,
		Args: cobra.MinimumNArgs(1),
	}
	options, flags := sessionFlags(cmd), cmd.Flags()
	flags.StringVar(&f.claim.Why, "why", "", "the reason")
	flags.StringVar((*string)(&f.claim.Kind), "kind", "", "fact (default), procedure, dead_end, status, rule or decision")
	flags.StringVar((*string)(&f.claim.Scope), "scope", "", "private, repo (default), team or org")
	flags.StringVar(&f.claim.Team, "team", "", "the reviewing team, when the repository does not settle it")
	flags.StringVar(&f.claim.Subject, "subject", "", "what the claim is about")
	flags.StringVar(&f.claim.Property, "property", "", "which property of the subject")
	flags.StringVar(&f.claim.Value, "value", "", "the property's value")
	flags.StringVar((*string)(&f.claim.Supersedes), "supersedes", "", "the id of the claim that this replaces")
	flags.StringSliceVar(&f.basedOn, "based-on", nil, "the id of a claim that this rests on (repeatable)")
	flags.StringArrayVar(&f.claim.Topics, "topic", nil, "a label (repeatable)")
	flags.StringArrayVar(&f.claim.Cues, "cue", nil, "when it matters: the task, the symptom or the error line (repeatable)")
	flags.StringArrayVar(&f.claim.Paths, "path", nil, "a glob, from the repository's root, where it applies (repeatable)")
	flags.StringArrayVar(&f.anchors, "anchor", nil, "a file that it depends on, to be hashed (repeatable)")
	flags.StringArrayVar(&f.checks, "check", nil, `a test for CI: "exists GLOB", "absent GLOB", "contains GLOB PATTERN" or "lacks GLOB PATTERN" (repeatable)`)
	flags.StringVar(&f.evidence.Command, "command", "", "evidence: the command that you ran")
	flags.StringVar(&f.evidence.Output, "printed", "", "evidence: what it printed")
	flags.StringVar(&f.evidence.Quote, "quote", "", "evidence: someone's exact words")
	flags.StringVar(&f.evidence.URL, "link", "", "evidence: the page that has them")
	flags.BoolVar(&f.noCompare, "no-compare", false, "do not ask how it stands to claims that are like it")
	flags.BoolVar(&f.json, "json", false, "print the server's answer as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.claim.Text = strings.Join(args, " ")
		return f.run(cmd, options)
	}
	return cmd
}

func (f *rememberFlags) run(cmd *cobra.Command, options *client.Options) error {
	res, err := f.write(cmd, options)
	if err != nil {
		return fmt.Errorf("the claim was not stored: %w", err)
	}
	if f.json {
		return printJSON(cmd.OutOrStdout(), res)
	}
	if len(res.Related) > 0 {
		return askVerdicts(cmd, options, res)
	}
	return printText(cmd.OutOrStdout(), res.Context, res.ReviewURL)
}

func (f *rememberFlags) write(cmd *cobra.Command, options *client.Options) (res wire.WriteResponse, err error) {
	link, call, err := openCall(cmd, options)
	if err != nil {
		return res, err
	}
	for _, path := range f.anchors {
		anchor, err := link.Project.Anchor(path)
		if err != nil {
			return res, err
		}
		f.claim.Anchors = append(f.claim.Anchors, anchor)
	}
	for _, written := range f.checks {
		kind, rest, _ := strings.Cut(strings.TrimSpace(written), " ")
		check := review.Check{Type: review.CheckType(kind), Glob: strings.TrimSpace(rest)}
		if check.Type == review.CheckContains || check.Type == review.CheckLacks {
			check.Glob, check.Pattern, _ = strings.Cut(check.Glob, " ")
		}
		f.claim.Checks = append(f.claim.Checks, check)
	}
	for _, id := range f.basedOn {
		f.claim.BasedOn = append(f.claim.BasedOn, review.ClaimID(id))
	}
	if f.evidence != (review.Evidence{}) {
		f.claim.Evidence = []review.Evidence{f.evidence}
		link.MarkSeen(call.Session, f.claim.Evidence)
	}
	if res, err = link.Remember(cmd.Context(), wire.WriteRequest{Call: call, ClaimBody: f.claim, Compare: !f.noCompare}); err == nil {
		link.Shown(call, res.Notices)
	}
	return res, err
}
