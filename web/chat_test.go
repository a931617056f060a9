package web

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/web/auth"
)

// aWebhook gives billing one channel. Nothing in this package sends to it.
func aWebhook(w *world) string {
	ctx, operator := w.t.Context(), review.Operator()
	for _, old := range must(w.store.Outbox.Webhooks(ctx, operator)) {
		if err := w.store.Outbox.RemoveWebhook(ctx, operator, old.ID); err != nil {
			w.t.Fatal(err)
		}
	}
	must(w.store.Outbox.AddWebhook(ctx, operator, w.billing, review.FormatSlack, "https://chat.example.com/hook", ""))
	return text(must(w.store.Outbox.Webhooks(ctx, operator))[0].ID)
}

func TestAWebhooksURLIsNeverShownAgain(t *testing.T) {
	w := newWorld(t, auth.Config{})
	owner := w.signIn("owner")
	add := func(address string) rig.Response {
		return owner.Post("/settings/chat", rig.Form("team", "billing", "format", "json", "url", address, "name", "#billing-alerts"))
	}
	refused := add("http://127.0.0.1/quokka").Want(http.StatusUnprocessableEntity)
	wantText(t, refused, "public https")
	added := add(" https://quokka.chat.example.com/quokka\n").Want(http.StatusOK)
	secret := added.Find("#secret pre").Text()
	twice := add("https://quokka.chat.example.com/quokka").Want(http.StatusUnprocessableEntity)
	list := owner.Get("/settings/chat")
	wantText(t, list, "#billing-alerts", "Signed JSON at example.com", "Nothing sent yet")
	for _, page := range []rig.Response{refused, twice, list, owner.Get("/settings/audit")} {
		wantNoText(t, page, "quokka", secret)
	}
	wantNoText(t, w.signIn("rival").Get("/settings/chat"), "Signed JSON at")

	var export strings.Builder
	if err := w.store.Backups.ExportAllTo(t.Context(), &export); err != nil {
		t.Fatal(err)
	}
	w.log.Lock()
	defer w.log.Unlock()
	if all := export.String() + w.log.String(); strings.Contains(all, "quokka") || strings.Contains(all, secret) || !strings.Contains(all, `"table":"webhooks"`) {
		t.Errorf("the export or the log holds a secret, or no webhook:\n%s", all)
	}
}
