package account

import (
	"context"
	"sync"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const (
	maxwaitingLogins = 10_000
	// loginWait is how long an approval waits for a terminal that this server has
	// not heard from. Terminals ask every second.
	loginWait = 3 * time.Second
)

// waitingLogins holds the codes that terminals have asked this server about.
// Forgetting one only makes its approval wait for the terminal to ask again.
type waitingLogins struct {
	mu    sync.Mutex
	asked map[review.LoginCode]time.Time
}

func (w *waitingLogins) add(code review.LoginCode, now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.asked == nil || len(w.asked) >= maxwaitingLogins {
		w.asked = map[review.LoginCode]time.Time{}
	}
	w.asked[code] = now
}

func (w *waitingLogins) has(code review.LoginCode, now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return now.Before(w.asked[code].Add(review.LoginLife))
}

// ApproveLogin lets the terminal that knows a code's verifier collect one token
// of this person's. It refuses a code that no terminal is waiting with.
func (s *Service) ApproveLogin(ctx context.Context, person review.PersonID, typedCode, agent string) error {
	code, err := review.ParseLoginCode(typedCode)
	if err := review.FirstError(err, review.CleanLabel("agent", &agent)); err != nil {
		return err
	}
	if agent == "" {
		return review.BadField("agent", "A token needs the name of its agent.").Try("Give one such as claude-code.")
	}
	err = s.data.Write(ctx, func(t *claims.Tx) error {
		if err := t.Exec(`DELETE FROM logins WHERE expires_at <= ?`, t.Now); err != nil {
			return err
		}
		n, err := t.Affected(`INSERT INTO logins (code, person_id, agent, collected, expires_at) VALUES (?, ?, ?, FALSE, ?) ON CONFLICT DO NOTHING`,
			code, person, agent, t.Now.Add(review.LoginLife))
		if err == nil && n == 0 {
			err = review.BadField("code", "This code has been approved already.").Try("Look at your terminal, or run `hearsay login` again.")
		}
		return err
	})
	if err != nil || s.logins.has(code, s.data.Now()) {
		return err
	}
	return s.awaitTerminal(context.WithoutCancel(ctx), code)
}

// awaitTerminal takes an approval back unless a terminal collects it soon, as
// one that is asking another server will.
func (s *Service) awaitTerminal(ctx context.Context, code review.LoginCode) error {
	for end := time.Now().Add(loginWait); time.Now().Before(end); time.Sleep(loginWait / 20) {
		if collected, err := s.data.Lookup(ctx, `SELECT code FROM logins WHERE code = ? AND collected`, db.Args{code}, &code); err != nil || collected {
			return err
		}
	}
	withdrawn, err := claims.Update(ctx, s.data, func(t *claims.Tx) (int64, error) {
		return t.Affected(`DELETE FROM logins WHERE code = ? AND NOT collected`, code)
	})
	if err == nil && withdrawn > 0 {
		err = review.BadField("code", "No terminal is waiting with this code.").Try("Compare it with the one in your terminal, or run `hearsay login` again.")
	}
	return err
}

// CollectLogin issues the token of an approved login, once. Until then the
// secret is "". Anyone may ask, so asking writes nothing.
func (s *Service) CollectLogin(ctx context.Context, verifier string) (secret, email string, err error) {
	const waiting = `code = ? AND NOT collected AND expires_at > ?`
	code := review.LoginCodeOf(verifier)
	s.logins.add(code, s.data.Now())
	var token review.Token
	approved, err := s.data.Lookup(ctx, `SELECT person_id FROM logins WHERE `+waiting, db.Args{code, s.data.Now()}, &token.Person)
	if err != nil || !approved {
		return "", "", err
	}
	err = s.data.Write(ctx, func(t *claims.Tx) error {
		secret, email = "", ""
		found, err := t.Changing().One(`UPDATE logins SET collected = TRUE WHERE `+waiting+` RETURNING person_id, agent`, db.Args{code, t.Now}, &token.Person, &token.Agent)
		if err != nil || !found {
			return err
		}
		email = t.Dir.Person(token.Person).Email
		secret, err = addToken(t, review.As(token.Person), token)
		return err
	})
	return secret, email, err
}
