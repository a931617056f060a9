package auth

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

const attemptSeconds = 15 * 60

// attemptCookie is named after the state, so that two tabs can sign in at once.
func attemptCookie(state string) *http.Cookie {
	return &http.Cookie{
		Name: "hearsay_oidc_" + state[:min(len(state), 8)], Path: "/auth/",
		HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

// Keep leaves the attempt with the browser, so any server can finish it and a
// visitor who never returns leaves nothing stored.
func (a Attempt) Keep(w http.ResponseWriter, secure bool) {
	cookie := attemptCookie(a.State)
	cookie.Value = url.Values{"s": {a.State}, "n": {a.Nonce}, "v": {a.Verifier}, "next": {a.Next}, "g": {strconv.FormatBool(!a.WithoutGroups)}}.Encode()
	cookie.MaxAge, cookie.Secure = attemptSeconds, secure
	http.SetCookie(w, cookie)
}

// TakeAttempt returns the attempt that a callback answers and forgets it. When
// the browser holds none the result is empty, which Finish refuses.
func TakeAttempt(w http.ResponseWriter, r *http.Request) Attempt {
	gone := attemptCookie(r.URL.Query().Get("state"))
	kept, err := r.Cookie(gone.Name)
	if err != nil {
		return Attempt{}
	}
	gone.MaxAge = -1
	http.SetCookie(w, gone)
	v, _ := url.ParseQuery(kept.Value) // A damaged cookie has no state.
	return Attempt{State: v.Get("s"), Nonce: v.Get("n"), Verifier: v.Get("v"), Next: LocalPath(v.Get("next")), WithoutGroups: v.Get("g") == "false"}
}

// LocalPath returns target if it is a page of this server, and otherwise "".
// Browsers read a backslash as a slash and drop tabs and newlines, so none of
// those may appear.
func LocalPath(target string) string {
	unsafe := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if len(target) > 2000 || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.ContainsFunc(target, unsafe) {
		return ""
	}
	if _, err := url.Parse(target); err != nil {
		return ""
	}
	return target
}
