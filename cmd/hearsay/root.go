package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
)

func rootCommand() *cobra.Command {
	// A command's own PersistentPreRunE must not switch off the environment variables.
	cobra.EnableTraverseRunHooks = true
	client.Version = buildVersion()
	root := &cobra.Command{
		Use:   "hearsay",
		Short: "A shared, reviewed memory for a team's coding agents",
		Long: `Hearsay is a shared, reviewed memory for a team's coding agents.

Every flag can be set in the environment: --data is HEARSAY_DATA. A secret can
also be read from a file, named by HEARSAY_TOKEN_FILE and the like.`,
		Version:           buildDetails(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
	}
	// Set no cobra template: linking text/template keeps every method in the binary,
	// which adds 5 MB to the memory of each hook.
	root.SetFlagErrorFunc(withUsageHint)
	root.AddCommand(
		loginCommand(), logoutCommand(), connectCommand(), doctorCommand(), hookCommand(), mcpCommand(),
		importCommand(), exportCommand(), checkCommand(), traceCommand(), rememberCommand(), compareCommand(), recallCommand(), witnessCommand(),
		learnCommand(),
		serveCommand(), demoCommand(), adminCommand(),
		versionCommand(),
	)
	explainMisuse(root)
	return root
}

// explainMisuse makes a wrong argument fail with a pointer to the usage. Left
// alone, cobra answers a mistyped subcommand of a group with help and exit 0.
func explainMisuse(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return withUsageHint(cmd, check(cmd, args)) }
		}
		explainMisuse(cmd)
	}
}

func withUsageHint(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nUsage: %s\nRun `%s --help` for more", err, cmd.UseLine(), cmd.CommandPath())
}
