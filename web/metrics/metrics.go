// Package metrics reports a server's health to Prometheus. It is served on an
// address of its own, and only when an operator gives one.
package metrics

import (
	"context"
	"net/http"
	"net/http/pprof"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"hearsay/review"
	"hearsay/store"
)

const scrapeTime = 5 * time.Second

// Metrics is an http.Handler for /metrics and /debug/pprof.
type Metrics struct {
	http.Handler
	latency *prometheus.HistogramVec
}

// New measures a store and the requests that Observe is told of.
func New(s *store.Store) *Metrics {
	m := &Metrics{latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "hearsay_request_duration_seconds", Help: "Time to answer a request.",
		Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
	}, []string{"route", "status"})}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		m.latency, newGauges(s), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "hearsay_deliveries_total", Help: "Claims that this server has shown to sessions."},
			func() float64 { return float64(s.Delivered()) }),
	)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	// Not pprof's cmdline, since a flag can hold a password.
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	m.Handler = mux
	return m
}

// Observe records a request by its route's pattern, which holds no ids.
func (m *Metrics) Observe(route string, status int, took time.Duration) {
	m.latency.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

var reasons = map[review.Reason]string{
	review.ReasonHeld: "held", review.ReasonConflict: "conflict", review.ReasonWider: "wider", review.ReasonGated: "gated",
	review.ReasonReport: "report", review.ReasonFollowUp: "follow_up", review.ReasonMerge: "merge", review.ReasonUnreviewed: "unreviewed",
}

// gauges reads the database at each scrape.
type gauges struct {
	store                              *store.Store
	up, depth, age, holds, outbox, lag *prometheus.Desc
}

func newGauges(s *store.Store) *gauges {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("hearsay_"+name, help, labels, nil)
	}
	return &gauges{
		store:  s,
		up:     describe("database_up", "Whether the database answered this scrape."),
		depth:  describe("queue_depth", "Items that await a reviewer.", "reason"),
		age:    describe("queue_oldest_seconds", "How long the oldest item has waited.", "reason"),
		holds:  describe("holds", "Claims that are held."),
		outbox: describe("outbox_due", "Mails that should have left by now."),
		lag:    describe("outbox_lag_seconds", "How late the oldest of them is."),
	}
}

func (v *gauges) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{v.up, v.depth, v.age, v.holds, v.outbox, v.lag} {
		out <- d
	}
}

func (v *gauges) Collect(out chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTime)
	defer cancel()
	got, err := v.store.Reports.Metrics(ctx)
	if err != nil {
		gauge(v.up, 0)
		return
	}
	gauge(v.up, 1)
	for reason, name := range reasons {
		gauge(v.depth, float64(got.Queue[reason].Count), name)
		gauge(v.age, got.Queue[reason].Oldest.Seconds(), name)
	}
	gauge(v.holds, float64(got.Queue[review.ReasonHeld].Count))
	gauge(v.outbox, float64(got.Outbox.Count))
	gauge(v.lag, got.Outbox.Oldest.Seconds())
}
