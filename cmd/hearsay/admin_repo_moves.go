package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"

	"hearsay/review/readmodel"
	"hearsay/views/accounts"
)

// confirmMove prints what a command is about to move, if anything. At a
// terminal it then asks, unless the answer was given already.
func (r adminRun) confirmMove(m *readmodel.RepoMove, yes bool) error {
	if m == nil {
		return nil
	}
	if err := r.say("%s\n  %s", accounts.MoveTitle(m), strings.Join(accounts.MoveEffects(m), "\n  ")); err != nil {
		return err
	}
	if yes || !isatty.IsTerminal(os.Stdin.Fd()) {
		return nil
	}
	fmt.Fprint(os.Stderr, "Go ahead? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // No answer is a no.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed; to go ahead, answer y or pass --yes")
	}
	return nil
}
