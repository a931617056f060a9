#!/bin/sh
# Installs the Hearsay client from the server that sent this script, logs in, and
# connects the agents on this machine. Run it again to upgrade.
#
# HEARSAY_INSTALL_DIR  where the client goes (default: ~/.local/bin)
# HEARSAY_TOKEN        a token to save, instead of logging in through a browser
set -eu
server=@SERVER@

fail() {
	echo "hearsay: $*" >&2
	exit 1
}

choose_download() {
	system=$(uname -s | tr '[:upper:]' '[:lower:]')
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) arch=$(uname -m) ;;
	esac
	case ${system}_$arch in
	mingw* | msys* | cygwin*) fail "on Windows, download the client from $server/me, and run the commands shown there" ;;
	# @DOWNLOADS@
	*) fail "$server has no client for $system on $arch. Ask its admin to run \`make dist\` and to serve with --dist" ;;
	esac
}

checksum() {
	if command -v sha256sum >/dev/null; then
		sha256sum
	elif command -v shasum >/dev/null; then
		shasum -a 256
	else
		fail "the download cannot be checked; install sha256sum or shasum"
	fi
}

install_client() {
	mkdir -p "$dir" && work=$(mktemp -d "$dir/.hearsay.XXXXXX") || fail "cannot write to $dir; set HEARSAY_INSTALL_DIR to another folder"
	trap 'rm -rf "$work"' EXIT
	curl -fsS "$server/install/$file" -o "$work/$file" || fail "the download failed; run this again"
	found=$(checksum <"$work/$file")
	[ "${found%% *}" = "$sum" ] || fail "the download does not have its checksum, so nothing was installed; run this again, and tell your admin if it repeats"
	case $file in
	*.tar.gz)
		tar -xzf "$work/$file" -C "$work"
		file=${file%.tar.gz}/hearsay
		;;
	esac
	chmod 755 "$work/$file"
	mv -f "$work/$file" "$dir/hearsay"
	echo "Installed $dir/hearsay."
}

# Nothing runs until the whole script has arrived.
main() {
	dir=${HEARSAY_INSTALL_DIR:-$HOME/.local/bin}
	choose_download
	install_client
	if [ -n "${HEARSAY_TOKEN:-}" ]; then
		printf '%s\n' "$HEARSAY_TOKEN" | "$dir/hearsay" login "$server" --with-token
	elif ! "$dir/hearsay" connect --global --dry-run --url "$server" >/dev/null 2>&1; then
		"$dir/hearsay" login "$server"
	fi
	"$dir/hearsay" connect --global --url "$server"
	case :$PATH: in
	*:"$dir":*) ;;
	*) echo "Your agents are set. To type hearsay yourself, add $dir to PATH." ;;
	esac
}

main </dev/null
