package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"hearsay/review/checkrun"
	"hearsay/web/wire"
)

const (
	maxPageBytes = 8 << 20
	maxRedirects = 5
	pageTime     = 20 * time.Second
)

// Web fetches the pages that claims quote, from the allowed hosts alone.
type Web struct {
	allowed []*url.URL
	client  *http.Client
	pages   map[string]page
}

// page is the normalised text at an address, or what stands in for a finding on it.
type page struct {
	text    string
	instead *Outcome
}

// NewWeb takes hosts such as docs.example.com, *.example.com or wiki.example.com:8443.
func NewWeb(hosts []string) (*Web, error) {
	w := &Web{pages: map[string]page{}}
	for _, host := range hosts {
		host = strings.ToLower(strings.TrimSpace(host))
		u, err := url.Parse("//" + host)
		if err != nil || u.Host != host || u.Hostname() == "" || strings.Contains(strings.TrimPrefix(host, "*."), "*") {
			return nil, fmt.Errorf("--allow-host cannot be %q; give a host such as docs.example.com or *.example.com, without a scheme or path", host)
		}
		w.allowed = append(w.allowed, u)
	}
	w.client = &http.Client{Timeout: pageTime, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > maxRedirects {
			return errors.New("it redirects too often")
		}
		return w.permit(next.URL)
	}}
	return w, nil
}

func (w *Web) permit(u *url.URL) error {
	host, port := strings.ToLower(u.Hostname()), u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	if slices.ContainsFunc(w.allowed, func(a *url.URL) bool {
		suffix, wild := strings.CutPrefix(a.Hostname(), "*")
		return (host == a.Hostname() || wild && strings.HasSuffix(host, suffix)) && (a.Port() == "" || a.Port() == port)
	}) {
		return nil
	}
	return fmt.Errorf("%s is not among --allow-host", u.Host)
}

func (w *Web) source(ctx context.Context, s wire.Source) Outcome {
	p, fetched := w.pages[s.URL]
	if !fetched {
		var err error
		if p, err = w.fetch(ctx, s.URL); err != nil {
			if wrapped, ok := errors.AsType[*url.Error](err); ok {
				err = wrapped.Err
			}
			// A page that is out of reach says nothing about the claim.
			p.instead = new(outcome(checkrun.Skipped, "%s was not read: %v", s.URL, err))
		}
		w.pages[s.URL] = p
	}
	if p.instead != nil {
		return *p.instead
	}
	return quoted(s.Quote, s.URL, p.text)
}

func (w *Web) fetch(ctx context.Context, address string) (page, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		err = w.permit(req.URL)
	}
	if err != nil {
		return page{}, err
	}
	req.Header.Set("User-Agent", "hearsay-check")
	res, err := w.client.Do(req)
	if err != nil {
		return page{}, err
	}
	defer res.Body.Close()
	kind := res.Header.Get("Content-Type")
	switch {
	case res.StatusCode == http.StatusNotFound || res.StatusCode == http.StatusGone:
		return page{instead: new(outcome(checkrun.Failed, "%s is gone (%d)", address, res.StatusCode))}, nil
	case res.StatusCode != http.StatusOK:
		return page{}, fmt.Errorf("it answered %d", res.StatusCode)
	case kind != "" && !strings.HasPrefix(kind, "text/") && !strings.Contains(kind, "json") && !strings.Contains(kind, "ml"):
		return page{}, errors.New("it is not text")
	}
	content, err := io.ReadAll(io.LimitReader(res.Body, maxPageBytes+1))
	if err == nil && len(content) > maxPageBytes {
		err = errors.New("it is larger than 8 MiB")
	}
	if err != nil {
		return page{}, err
	}
	text := string(content)
	if enc, _, _ := charset.DetermineEncoding(content, kind); !utf8.Valid(content) {
		text, err = enc.NewDecoder().String(text)
	}
	if strings.Contains(kind, "html") {
		text = visible(text)
	}
	return page{text: normalise(text)}, err
}

// visible returns the words that a page shows.
func visible(markup string) string {
	var words strings.Builder
	tokens, hidden := html.NewTokenizer(strings.NewReader(markup)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken && !hidden {
			words.Write(tokens.Text())
		}
		name, _ := tokens.TagName()
		hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
	}
	return words.String()
}
