package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hearsay/store"
	"hearsay/store/backup"
)

func (a *admin) backupCommand() *cobra.Command {
	return a.copyCommand("backup FILE", "Copy a SQLite store, even while it is served", func(r adminRun, path string) error {
		if err := r.Backups.Backup(r.ctx, path); err != nil {
			return err
		}
		return r.say("Backed up to %s.", path)
	})
}

func (a *admin) exportCommand() *cobra.Command {
	return a.copyCommand("export FILE", "Write everything but webhooks' secrets as JSON Lines; - is standard output", func(r adminRun, path string) error {
		if path == "-" {
			return r.Backups.ExportAllTo(r.ctx, r.out)
		}
		if err := r.Backups.ExportAll(r.ctx, path); err != nil {
			return err
		}
		return r.say("Exported to %s.", path)
	})
}

// copyCommand refuses a store that does not exist. Opening would create it, and
// a mistyped --data would then replace a good copy with an empty one.
func (a *admin) copyCommand(use, short string, run func(adminRun, string) error) *cobra.Command {
	cmd := a.command(use, short, cobra.ExactArgs(1), func(r adminRun, args []string) error { return run(r, args[0]) })
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if _, err := os.Stat(filepath.Join(a.dir, store.FileName)); err != nil && a.database.url == "" {
			return fmt.Errorf("there is no store in %s; give --data the server's folder", a.dir)
		}
		return nil
	}
	return cmd
}

func (a *admin) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE", Short: "Fill an empty store from a backup or an export; - is standard input", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in := cmd.InOrStdin()
			if args[0] != "-" {
				f, err := os.Open(args[0])
				if err != nil {
					return fmt.Errorf("%w; name a file from `hearsay admin backup` or `hearsay admin export`", err)
				}
				defer f.Close()
				in = f
			}
			if err := backup.Restore(cmd.Context(), a.options(nil), in); err != nil {
				return withCause(err)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "Restored.")
			return err
		},
	}
}
