package web

import (
	"net/http"
	"net/url"

	"hearsay/e2e/rig"
)

// aMisledCommit is the member's, made under a claim that is then revoked.
func aMisledCommit(w *world, _ string) (string, url.Values) {
	id, session, sha := w.claim().ID, w.session("member"), w.word()
	w.agent("member").Read(session, id)
	w.agent("member").Call(http.MethodPut, "/sessions/"+session, map[string][]string{"commits": {sha}}).Want(http.StatusOK)
	w.signIn("owner").Decide(id, "revoke", "reason", "wrong").Want(http.StatusSeeOther)
	return "", rig.Form("claim", string(id), "commit", sha)
}
