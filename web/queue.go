package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/views"
	"hearsay/web/auth"
)

// filter reads the filters in the page's URL. A name that the server does not
// know matches nothing, like one that the viewer may not see.
func (r *request) filter() readmodel.Filter {
	const nothing = -1
	f := readmodel.Filter{Agent: r.Param("agent")}
	if slug := r.Param("team"); slug != "" {
		f.Team = nothing
		if team, err := r.Dir.FindTeam("team", slug); err == nil {
			f.Team = team.ID
		}
	}
	if remote := r.Param("repo"); remote != "" {
		f.Repo = nothing
		if repo, err := r.Dir.FindRepo("repo", remote); err == nil {
			f.Repo = repo.ID
		}
	}
	if email := r.Param("author"); email != "" {
		f.Author = nothing
		if author, err := r.Dir.FindPerson("author", email); err == nil {
			f.Author = author.ID
		}
	}
	return f
}

func (s *Server) queue(r *request) (views.Queue, error) {
	q := readmodel.QueueQuery{Filter: r.filter(), AsOf: number[review.Seq](r.Param("asof")), Page: r.page("page")}
	if tab := readmodel.Tab(r.Param("tab")); slices.Contains(readmodel.Tabs, tab) {
		q.Tab = tab
	}
	q.Reason = review.Reason(max(0, slices.Index(views.ReasonNames, r.Param("reason"))))
	queue, err := s.store.Reports.Queue(r.ctx, r.Viewer.ID, q)
	if err == nil && len(queue.Rows) == 0 && q.Page > 1 {
		r.URL = views.Link(r.URL, "page", "")
		return s.queue(r)
	}
	return views.Queue{Frame: r.Frame, Queue: queue}, err
}

// findLinkedItem completes a link from a mail or a command, which names an item
// but not its list. The queue's own links name both.
func (s *Server) findLinkedItem(r *request) error {
	item := r.Param("item")
	if item == "" || r.Param("tab") != "" {
		return nil
	}
	tab, err := s.store.Reports.TabOf(r.ctx, r.Viewer.ID, item)
	if r.URL = views.Link(r.URL, "tab", string(tab)); tab == "" && r.Done == nil && !r.posted() {
		r.Done = &views.Toast{Neutral: true, Message: "That item is not in your queue: it was decided, or is someone else's to decide."}
	}
	return err
}

func (s *Server) queuePage(r *request) error {
	if err := s.findLinkedItem(r); err != nil {
		return err
	}
	p, err := s.queue(r)
	if err != nil {
		return err
	}
	// An item that has gone gives way to the first one.
	if item := r.Param("item"); item != "" {
		p.Selected, p.Opened = cmp.Or(r.Param("from"), item), true
		p.Detail, err = s.detail(r, p, item)
	}
	if gone := review.CodeOf(err) == review.NotFound; gone && r.Form.Err != nil {
		return err
	} else if gone || err == nil && p.Detail == nil {
		if p.Selected, p.Opened, p.Detail, err = "", false, nil, nil; len(p.Rows) > 0 {
			p.Selected = p.Rows[0].Key
			p.Detail, err = s.detail(r, p, p.Selected)
		}
	}
	if err != nil {
		return err
	}
	if p.Detail == nil {
		if p.Steps, err = s.store.Reports.FirstSteps(r.ctx, r.Viewer.ID); err != nil {
			return err
		}
	}
	if r.target() == "detail" {
		return r.render(p.Pane())
	}
	if p.LeftOut, err = s.store.Reports.LeftOutPins(r.ctx, r.Viewer.ID); err != nil {
		return err
	}
	if p.Agents, err = s.store.Reports.Agents(r.ctx, r.Viewer.ID); err != nil {
		return err
	}
	return r.render(p.Page())
}

// detail draws one item for the queue's pane.
func (s *Server) detail(r *request, p views.Queue, item string) (templ.Component, error) {
	back := views.Return{Queued: true, Back: p.At(item), Then: p.Neighbour(), Snoozed: p.Tab == readmodel.Snoozed}
	if item == p.Selected {
		back.Item = item
	} else {
		back.Back = views.Link(back.Back, "from", p.Selected)
	}
	switch kind, id := readmodel.SplitKey(item); kind {
	case review.ItemClaim:
		claim, err := s.claim(r, review.ClaimID(id), back)
		if err != nil {
			return nil, err
		}
		// What someone else has just decided is still shown, but cannot be snoozed.
		if reason, _ := claim.ClaimDetail.Queued(); reason == review.NotQueued {
			claim.Item = ""
		}
		return claim.Detail(), nil
	case review.ItemConflict:
		dispute, err := s.store.Reports.Dispute(r.ctx, r.Viewer.ID, review.ConflictID(id))
		return views.Conflict{Frame: r.Frame, Return: back, Dispute: dispute}.Detail(), err
	default:
		batch, err := s.store.Reports.Batch(r.ctx, r.Viewer.ID, item, r.page("lines"))
		// A cluster is judged from its oldest claim, whose page sets the others beside it.
		if err == nil && (kind == review.ItemCluster || kind == review.ItemFollowUp && batch.Size == 1 && r.Form.Name != "batch") {
			oldest := slices.MinFunc(batch.Rows, func(a, b readmodel.Row) int { return cmp.Compare(a.Seq, b.Seq) })
			claim, err := s.claim(r, oldest.ID, back)
			return claim.Detail(), err
		}
		return views.Batch{Frame: r.Frame, Return: back, Batch: batch}.Detail(), err
	}
}

func (s *Server) arrivals(r *request) error {
	r.URL = strings.Replace(r.URL, "/queue/arrivals", "/queue", 1)
	p, err := s.queue(r)
	if err != nil {
		return err
	}
	return r.render(p.News())
}

// queueBack returns the queue page that a form was sent from, or "".
func (r *request) queueBack() string {
	back := auth.LocalPath(r.field("back"))
	if path, _, _ := strings.Cut(back, "?"); path != "/queue" {
		return ""
	}
	return back
}

// onward is the queue with its next item open, or for a line that was opened
// from a file, that file again.
func (r *request) onward(back string) string {
	from := views.Frame{URL: back}.Param("from")
	return openItem(back, cmp.Or(from, r.field("then")))
}

func openItem(back, item string) string {
	return views.Link(back, "item", item, "from", "", "lines", "")
}

func (s *Server) snooze(r *request) error {
	days, back := number[int](r.field("days")), cmp.Or(r.queueBack(), "/queue")
	if err := s.store.Reports.Snooze(r.ctx, r.Viewer.ID, r.field("item"), days); err != nil {
		return err
	}
	if days == 0 {
		return r.redirect(views.Link(r.onward(back), "saved", "woken"))
	}
	return r.redirect(views.Link(r.onward(back), "saved", "snoozed"))
}

// decideInBulk decides the ticked items of the list, or the claims of a file or
// a follow-up: the ticked ones, or with none ticked all.
func (s *Server) decideInBulk(r *request) error {
	back, items := cmp.Or(r.queueBack(), "/queue"), r.form["item"]
	// The pager is part of the form, so that ticks and the reason go along.
	if r.form.Has("lines") {
		return s.showAgain(r, "batch", nil, views.Link(back, "lines", r.field("lines")), s.queuePage)
	}
	to := openItem(back, r.field("then"))
	if ticked := r.form["claim"]; len(ticked) > 0 {
		items, to = nil, back
		for _, id := range ticked {
			items = append(items, review.ItemClaim.Key(id))
		}
	}
	picked := store.Selection{Items: items, Seen: number[review.Seq](r.field("seen"))}
	id, err := s.store.DecideAll(r.ctx, r.Viewer.ID, picked, review.Action(r.field("action")), r.field("reason"))
	if err != nil {
		return s.showAgain(r, "bulk", err, back, s.queuePage)
	}
	return r.redirect(views.Link(to, "done", views.BulkParam(id)))
}

// undo reverses what a toast announced, and shows it again.
func (s *Server) undo(r *request) error {
	seen, bulk := readDone(r.field("done"))
	if bulk != 0 {
		return s.undoBulk(r, bulk)
	}
	decision, err := s.store.LastDecision(r.ctx, r.Viewer.ID, seen)
	if err != nil {
		return err
	}
	if decision.Claim == nil {
		return review.Refuse(review.NotFound, "There is no recent decision of yours to undo.").Try("Open the claim and decide it afresh.")
	}
	undone, err := s.store.Decide(r.ctx, r.Viewer.ID, seen.ID, review.DecisionInput{Action: review.ActionUndo, Version: seen.Version})
	if err != nil {
		return err
	}
	return r.redirect(views.Link(r.whereIs(undone.Claim), "done", doneParam(store.Seen{ID: seen.ID, Version: undone.Claim.Version})))
}

func (s *Server) undoBulk(r *request, bulk review.BulkID) error {
	undo, err := s.store.UndoAll(r.ctx, r.Viewer.ID, bulk)
	if err != nil {
		return err
	}
	result, err := s.store.BulkResult(r.ctx, r.Viewer.ID, undo, 1)
	if err != nil {
		return err
	}
	if r.queueBack() == "" || len(result.Rows) == 0 {
		return r.redirect(views.BulkURL(undo))
	}
	return r.redirect(views.Link(r.whereIs(result.Rows[0].What), "done", views.BulkParam(undo)))
}

// whereIs returns the page that shows a claim: its item, if the form came from
// the queue and the claim is queued, or else its own page.
func (r *request) whereIs(c *review.Claim) string {
	back := r.queueBack()
	if back == "" {
		return views.ClaimURL(c.ID)
	}
	_, item := c.Queued()
	return openItem(back, cmp.Or(item, review.ItemClaim.Key(string(c.ID))))
}
