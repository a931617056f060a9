package failure

import (
	"strings"
	"sync"
)

// wrappers are what a tool prints around any failure of one step. Two errors that
// share nothing else have different causes.
var wrappers = []string{
	// Rust
	"called `Result::unwrap()` on an `Err` value", "called `Option::unwrap()` on a `None` value", "failed to run custom build command for",
	"process didn't exit successfully", "to rerun pass", "Custom { kind: Other",
	// C and C++
	"undefined reference to", "/usr/bin/ld:", "collect2:", "ld returned 1 exit status", "ninja: build stopped: subcommand failed",
	"terminate called after throwing an instance of", "Errors while running CTest", "Configuring incomplete, errors occurred", "linker command failed",
	// Ruby
	"StandardError: An error has occurred", "this and all later migrations canceled", "all later migrations canceled", "bin/rails aborted!",
	"rails aborted!", "rake aborted!", "ActionView::Template::Error", "Failure/Error:",
	// Java, Python and Node
	"Failed to execute goal", "Exception in thread", "subprocess-exited-with-error", "did not run successfully", "UnhandledPromiseRejection",
	// Any network library
	"127.0.0.1", "0.0.0.0", "[::1]",
	// Docker
	"Error response from daemon", "failed to solve", "did not complete successfully",
}

var wrapperRemover = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, wrapper := range wrappers {
		pairs = append(pairs, wrapper, " ")
	}
	return strings.NewReplacer(pairs...)
})

func unwrapped(text string) string { return wrapperRemover().Replace(text) }
