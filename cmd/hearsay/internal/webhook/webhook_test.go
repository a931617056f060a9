package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/backup"
	"hearsay/store/storetest"
)

const base = "https://hearsay.example.com"

type post struct{ body, signature string }

// world is a store on an injected clock, in which payments has one channel.
type world struct {
	*storetest.World
	url, secret string
	posts       chan post
	// answers are given first, and then 200.
	answers chan http.HandlerFunc
	log     strings.Builder
}

func newWorld(t *testing.T, format review.WebhookFormat) *world {
	w := &world{World: storetest.NewWorld(t), posts: make(chan post, 100), answers: make(chan http.HandlerFunc, 10)}
	server := httptest.NewServer(http.HandlerFunc(func(res http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		w.posts <- post{string(body), req.Header.Get(SignatureHeader)}
		if len(w.answers) > 0 {
			(<-w.answers)(res, req)
		}
	}))
	t.Cleanup(server.Close)
	var err error
	w.url = server.URL + "/quokka"
	w.secret, err = w.Store.Outbox.AddWebhook(t.Context(), review.Operator(), w.Payments, format, w.url, "")
	w.Must(err)
	return w
}

// expect moves the clock, and returns the last of the n posts that must follow.
func (w *world) expect(d time.Duration, n int) (last post) {
	w.T.Helper()
	w.Clock.Advance(d)
	w.Must((&outbox.Runner{Store: w.Store, Chat: New(base), Log: slog.New(slog.NewTextHandler(&w.log, nil))}).FlushChat(w.T.Context()))
	got := len(w.posts)
	for range got {
		last = <-w.posts
	}
	if got != n {
		w.T.Fatalf("%d posts, want %d; the last is %s", got, n, last.body)
	}
	return last
}

func (w *world) write(d review.Draft) review.ClaimID {
	return w.Ann.Begin("writing", storetest.Billing).Write(d).ID
}

func (w *world) hold(text string) review.ClaimID {
	id := w.write(storetest.Says(text))
	w.Bob.Do(review.ActionHold, id)
	return id
}

func (w *world) status() readmodel.WebhookStatus {
	all, err := w.Store.Outbox.Webhooks(w.T.Context(), review.Operator())
	w.Must(err)
	return all[0]
}

func want(t *testing.T, present bool, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != present {
			t.Errorf("%q: want present %t in:\n%s", part, present, text)
		}
	}
}

func TestAChannelHearsOfEachEventInBatches(t *testing.T) {
	w := newWorld(t, review.FormatSlack)
	held := w.hold("Snapshots can be regenerated")
	want(t, true, w.expect(0, 1).body, "is held", "Snapshots can be regenerated", "<"+base+"/claims/"+string(held)+"|")

	wrong := w.write(storetest.Says("The build requires JDK 21"))
	w.Bob.Begin("s", storetest.Billing).Recall("JDK")
	w.Cat.Begin("s", storetest.Billing).Recall("JDK")
	w.Owner.Decide(wrong, review.DecisionInput{Action: review.ActionRevoke, Reason: "Production runs 17", Correction: "The build requires JDK 17"})
	w.write(storetest.Observed("the gateway", "port", "8080"))
	w.Cat.Begin("other", storetest.Billing).Write(storetest.Observed("the gateway", "port", "9090"))
	w.Owner.Do(review.ActionRelease, w.hold("Deploys happen on Fridays"))
	w.expect(readmodel.ChatBatch-time.Second, 0)
	batch := w.expect(time.Second, 1).body
	want(t, true, batch, "revoked after reaching 2 sessions", string(wrong)+"/trace", "JDK 17", "Production runs 17", "/conflicts/", "8080", "9090")
	want(t, false, batch, "Fridays")

	for _, posts := range []int{1, 0} {
		_, err := w.Store.Outbox.QueueDigest(t.Context(), w.Payments)
		w.Must(err)
		if got := w.expect(time.Minute, posts); posts == 1 {
			want(t, true, got.body, "2 decisions waiting", "1 claim found wrong after reaching sessions", "/digest?team=payments")
		}
	}
}

func TestAChannelReadsOnlyWhatEveryMemberMay(t *testing.T) {
	w := newWorld(t, review.FormatJSON)
	for _, port := range []string{"1", "2"} {
		private := storetest.Observed("my quokka", "port", port)
		private.Scope = review.ScopePrivate
		w.Ann.Begin("own"+port, storetest.Billing).Write(private)
	}
	w.Outsider.Do(review.ActionHold, w.Outsider.Begin("s", storetest.Infra).Write(storetest.Says("Runners are shared")).ID)
	w.expect(time.Minute, 0)

	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), w.hold("The wombat lives here")))
	w.write(storetest.Observed("the gateway", "port", "8080"))
	w.Outsider.Begin("visit", storetest.Billing).Write(storetest.Observed("the gateway", "port", "7171"))
	got := w.expect(time.Minute, 1)
	want(t, true, got.body, `"kind":"conflict"`, "8080")
	want(t, false, got.body, "wombat", "is 7171")
	mac := hmac.New(sha256.New, []byte(w.secret))
	mac.Write([]byte(got.body))
	if w.secret == "" || got.signature != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
		t.Errorf("the signature is %q", got.signature)
	}
}

func TestAClaimStaysText(t *testing.T) {
	for _, format := range []review.WebhookFormat{review.FormatSlack, review.FormatTeams} {
		w := newWorld(t, format)
		w.hold("Tell` <!channel> @channel <@U1> <at>all</at>\n# [approve](https://example.org/x) <https://example.org|here> www.example.org a@example.org")
		for i := range 12 {
			w.hold(fmt.Sprintf("Rule%c: %s", 'a'+i, strings.Repeat(string(rune('一'+i))+"@&\"", 400)))
		}
		body := w.expect(0, 1).body
		want(t, true, body, "channel", "approve", "And 7 more")
		want(t, false, body, "<!channel", "@channel", "<@", "<at>", "example.org", "](https://example", "Tell` <!", `\n#`)
		if !json.Valid([]byte(body)) || len(body) > 16_000 {
			t.Errorf("%s: %d bytes: %s", format, len(body), body)
		}
	}
}

func TestRetryAfterHoldsTheWholeChannelAndARefusalOneMessage(t *testing.T) {
	w := newWorld(t, review.FormatSlack)
	w.answers <- func(res http.ResponseWriter, _ *http.Request) {
		res.Header().Set("Retry-After", "90")
		res.WriteHeader(http.StatusTooManyRequests)
	}
	w.hold("Caches live in memory")
	w.expect(0, 1)
	w.Must(w.Store.Outbox.TestWebhook(t.Context(), review.As(w.Owner.ID), w.status().ID))
	w.Must(w.Store.Outbox.HurryChat(t.Context()))
	w.expect(89*time.Second, 0)
	want(t, true, w.status().Last.Fault, "429")
	want(t, true, w.expect(time.Second, 2).body, "This is a test")

	for fault, answer := range map[string]http.HandlerFunc{
		"(channel_is_archived)": func(res http.ResponseWriter, _ *http.Request) {
			res.WriteHeader(http.StatusGone)
			fmt.Fprint(res, "channel_is_archived")
		},
		"404": func(res http.ResponseWriter, req *http.Request) { http.Error(res, req.URL.Path, http.StatusNotFound) },
		"redirect": func(res http.ResponseWriter, req *http.Request) {
			http.Redirect(res, req, "/quokka/2", http.StatusTemporaryRedirect)
		},
	} {
		w.answers <- answer
		w.Must(w.Store.Outbox.TestWebhook(t.Context(), review.Operator(), w.status().ID))
		w.expect(time.Minute, 1)
		w.expect(time.Hour, 0)
		want(t, true, w.status().Last.Fault, fault)
	}

	w.answers <- func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	w.Must(w.Store.Outbox.TestWebhook(t.Context(), review.Operator(), w.status().ID))
	w.expect(0, 1)
	w.expect(2*time.Second, 1)
	want(t, false, w.log.String(), "quokka")
	w.Must(w.Store.Outbox.RemoveWebhook(t.Context(), review.Operator(), w.status().ID))
}

func TestAWebhookFromTheBrowserIsCheckedAtTheConnection(t *testing.T) {
	w := newWorld(t, review.FormatSlack)
	err := New(base).Send(t.Context(), &readmodel.ChatContent{Dir: w.Directory(), URL: w.url})
	if refused, _ := errors.AsType[outbox.RefusedError](err); !errors.Is(refused.Err, errNotPublic) || len(w.posts) > 0 {
		t.Errorf("got %v and %d posts", err, len(w.posts))
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "Mon, 05 Jan 2026 09:02:00 GMT": 2 * time.Minute, "99999999999999": longestWait, "": 0, "-3": 0, "soon": 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %s", header, got)
		}
	}
}

func TestACostlyDeadEndIsCountedOnceAndNotQuoted(t *testing.T) {
	w := newWorld(t, review.FormatTeams)
	hit := func(p *storetest.Person) {
		p.Begin("failing", storetest.Billing).Ask(store.Recall{Trigger: review.TriggerFailure, Query: "Error: cannot find module 'wombat'"})
	}
	hit(w.Ann)
	hit(w.Bob)
	w.expect(time.Minute, 0)
	hit(w.Cat)
	body := w.expect(0, 1).body
	want(t, true, body, "3 sessions", base+"/dead-ends/")
	want(t, false, body, "wombat")
	hit(w.Owner)
	w.expect(time.Minute, 0)
}

func TestAWebhookRestoredFromAnExportAsksForItsURL(t *testing.T) {
	w := newWorld(t, review.FormatJSON)
	w.hold("Caches live in memory")
	var export bytes.Buffer
	w.Must(w.Store.Backups.ExportAllTo(t.Context(), &export))
	options := storetest.Options(t)
	options.Now = w.Clock.Now
	w.Must(backup.Restore(t.Context(), options, &export))
	w.Store = storetest.Open(t, options)
	if w.expect(time.Minute, 0); !w.status().NoURL {
		t.Errorf("got %+v", w.status())
	}
}

func TestAFloodIsOneItemAndTheDigestCountsAsTheQueueDoes(t *testing.T) {
	w := newWorld(t, review.FormatSlack)
	var runaway []*storetest.Session
	for i := range 20 {
		runaway = append(runaway, w.Bob.Begin(fmt.Sprint("s", i), storetest.Billing))
	}
	for i, s := range runaway {
		s.Write(storetest.Observed("the gateway", "port", fmt.Sprint(8000+i)))
	}
	body := w.expect(0, 1).body
	want(t, false, body, "Two claims are in conflict", " more")
	if strings.Count(body, "item=flood") != 1 {
		t.Errorf("want one link to the flood in:\n%s", body)
	}
	digest, err := w.Store.Outbox.Digest(t.Context(), w.Owner.ID, w.Payments)
	w.Must(err)
	queue, err := w.Store.Reports.Queue(t.Context(), w.Owner.ID, readmodel.QueueQuery{})
	w.Must(err)
	if digest.NeedsOwner != len(queue.Rows) || digest.NeedsOwner >= digest.Conflicts.Total {
		t.Errorf("the digest counts %d decisions and %d conflicts, and the queue has %d items", digest.NeedsOwner, digest.Conflicts.Total, len(queue.Rows))
	}
}
