#!/bin/sh
# Usage: e2e/tools.sh NAME...
# Finds each program that the tests or the linter need, or installs it: with
# apt-get when root, otherwise under .tools. For what it cannot get it prints
# the command to run, and it then exits 1.
set -u
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
PATH=$PATH:$tools/bin:/usr/sbin

LINT_VERSION=2.12
KEYCLOAK_VERSION=26.5.6
NPM_PACKAGES="oidc-provider@9.16.1 axe-core@4.14.1"
AGENT_PACKAGES="@openai/codex@0.177.3 @google/gemini-cli@0.72.0 @modelcontextprotocol/client@2.6.0 \
conformance-stable@npm:@modelcontextprotocol/conformance@0.1.16 \
conformance-next@npm:@modelcontextprotocol/conformance@0.2.0-alpha.12"
CLAUDE_PACKAGE=@anthropic-ai/claude-code@2.1.358
COPILOT_PACKAGE=@github/copilot@1.0.102
OPENCODE_PACKAGE=opencode-ai@1.19.5

have() {
	for program; do
		command -v "$program" >/dev/null 2>&1 && return 0
	done
	return 1
}

updated=
from_apt() {
	[ "$(id -u)" = 0 ] && have apt-get || return 1
	[ -n "$updated" ] || apt-get update -qq || return 1
	updated=yes
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# from_conda SPEC PROGRAM... gives the package an environment of its own, so
# that its libraries shadow nothing, and links only the named programs.
from_conda() {
	have micromamba || return 1
	spec=$1 prefix=$tools/conda/$2
	shift
	micromamba create -q -y -p "$prefix" -c conda-forge "$spec" || return 1
	mkdir -p "$tools/bin"
	for program; do
		ln -sf "$prefix/bin/$program" "$tools/bin/$program"
	done
}

# from_npm FOLDER PACKAGES does nothing if the folder holds just those packages.
from_npm() {
	[ "$(cat "$tools/$1/installed" 2>/dev/null)" != "$2" ] || return 0
	have npm || from_apt nodejs npm || return 1
	mkdir -p "$tools/$1"
	# shellcheck disable=SC2086 # the list is split on purpose
	npm install --prefix "$tools/$1" --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
		--loglevel error $2 && echo "$2" >"$tools/$1/installed"
}

# link_node22 names a Node of version 22 or later node22, if PATH has one.
link_node22() {
	[ "$(node -p 'parseInt(process.versions.node)' 2>/dev/null || echo 0)" -ge 22 ] || return 1
	mkdir -p "$tools/bin" && ln -sf "$(command -v node)" "$tools/bin/node22"
}

get_keycloak() {
	have mvn || from_apt maven || return 1
	mvn -q -B dependency:copy "-Dartifact=org.keycloak:keycloak-quarkus-dist:$KEYCLOAK_VERSION:tar.gz" "-DoutputDirectory=$tools" || return 1
	archive=$tools/keycloak-quarkus-dist-$KEYCLOAK_VERSION.tar.gz
	mkdir -p "$tools/bin" && tar -xzf "$archive" -C "$tools" && rm "$archive" &&
		ln -sf "$tools/keycloak-$KEYCLOAK_VERSION/bin/kc.sh" "$tools/bin/kc.sh"
}

get() {
	case $1 in
	chromium)
		remedy="sudo apt-get install chromium"
		have chromium chromium-browser google-chrome || from_apt chromium fonts-inter fonts-dejavu-core
		;;
	postgres)
		remedy="sudo apt-get install postgresql"
		have initdb /usr/lib/postgresql/*/bin/initdb || from_apt postgresql ||
			from_conda postgresql postgres initdb pg_ctl
		;;
	curl)
		remedy="sudo apt-get install curl"
		have curl || from_apt curl
		;;
	nginx)
		remedy="sudo apt-get install nginx"
		have nginx || from_apt nginx || from_conda nginx nginx
		;;
	mailpit)
		remedy="micromamba create -p .tools -c conda-forge mailpit"
		have mailpit || from_conda mailpit mailpit
		;;
	keycloak)
		remedy="sudo apt-get install maven, then run this again"
		have kc.sh || get_keycloak
		;;
	golangci-lint)
		remedy="go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$LINT_VERSION"
		have golangci-lint || from_conda "golangci-lint=$LINT_VERSION" golangci-lint ||
			GOBIN=$tools/bin $remedy
		;;
	npm-packages)
		remedy="npm install --prefix .tools/npm $NPM_PACKAGES"
		from_npm npm "$NPM_PACKAGES"
		;;
	agents)
		remedy="npm install --prefix .tools/agents $AGENT_PACKAGES"
		from_npm agents "$AGENT_PACKAGES"
		;;
	claude)
		remedy="npm install --prefix .tools/claude $CLAUDE_PACKAGE"
		from_npm claude "$CLAUDE_PACKAGE"
		;;
	copilot)
		remedy="npm install --prefix .tools/copilot $COPILOT_PACKAGE"
		from_npm copilot "$COPILOT_PACKAGE"
		;;
	opencode)
		remedy="npm install --prefix .tools/opencode $OPENCODE_PACKAGE"
		from_npm opencode "$OPENCODE_PACKAGE"
		;;
	node22)
		remedy="put Node 22 or later on PATH"
		have node22 || link_node22 || { from_conda nodejs=22 node && mv "$tools/bin/node" "$tools/bin/node22"; }
		;;
	*)
		remedy="name one of chromium, curl, postgres, nginx, mailpit, keycloak, golangci-lint, npm-packages, agents, claude, copilot, opencode, node22"
		return 1
		;;
	esac
}

status=0
for name; do
	if ! get "$name"; then
		echo "MISSING: $name. What needs it is skipped, or fails under CI=true. To get it: $remedy" >&2
		status=1
	fi
done
exit $status
