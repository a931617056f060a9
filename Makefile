# Programs that e2e/tools.sh installs go under .tools, behind those on PATH.
export PATH := $(PATH):$(CURDIR)/.tools/bin

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -X main.version=$(VERSION) -X main.commit=$(shell git rev-parse HEAD 2>/dev/null)
# TESTFLAGS=-race needs a C compiler; CI sets it.
TESTFLAGS ?=

.PHONY: build dist run demo generate lint test test-agents test-keycloak bench-hook bench eval screenshots clean

build: ## Build bin/hearsay
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/hearsay ./cmd/hearsay

dist: ## Build release archives and checksums in dist
	go run ./cmd/hearsay/internal/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(DISTFLAGS)

run: build ## Serve from .data; the first start prints the set-up link
	bin/hearsay serve --data .data

demo: build ## Serve a throwaway example team
	bin/hearsay demo

generate: ## Regenerate views/**/*_templ.go
	go tool templ generate -path views

lint: ## Check generated files, vet and lint
	go tool templ generate -path views -check
	go vet ./...
	e2e/tools.sh golangci-lint
	golangci-lint run ./...

test: ## Install what the tests need where possible, then run them
	-e2e/tools.sh chromium curl postgres nginx mailpit npm-packages
	@# Fetches the embedding model once, or says why its tests will be skipped.
	@go test -count=1 -v -run TheRealModel ./store/model/internal/bert | grep SKIPPED || true
	go test -count=1 -timeout 30m $(TESTFLAGS) ./...
	HEARSAY_TEST_ENGINE=postgres go test -count=1 -timeout 30m $(TESTFLAGS) ./store/... ./web/api/...

test-agents: ## Run the five real agent CLIs, and the MCP project's client and conformance suite
	-e2e/tools.sh agents claude copilot opencode node22
	go test -count=1 -timeout 30m -tags agents -v ./e2e/agents

test-keycloak: ## Run sign-in against Keycloak, which needs Java and a minute to start
	e2e/tools.sh keycloak
	go test -count=1 -timeout 20m -tags keycloak -run Keycloak ./e2e/server

bench-hook: ## Measure the hook as a whole process: at a prompt, before a command, after a failure
	go test -count=1 -run '^$$' -bench Hook -benchtime 300x ./e2e/client

bench: ## Measure recall, writes and pages
	go test -count=1 -run '^$$' -bench Growth -benchtime 5x ./cmd/hearsay/internal/rulefile
	go test -count=1 -run '^$$' -bench Transcripts -benchtime 1x ./cmd/hearsay/internal/learn
	go run ./e2e/bench $(BENCHFLAGS)

eval: ## Score matching and recall; DATA=DIR names another labelled set
	go run ./e2e/eval $(if $(DATA),-data '$(DATA)') $(EVALFLAGS)

screenshots: ## Redraw docs/images from the demo
	e2e/tools.sh chromium
	HEARSAY_SCREENSHOTS=$(CURDIR)/docs/images go test -count=1 -run '^TestScreenshotsForDocs$$' ./e2e

clean: ## Remove the binary and installed tools, but not .data
	rm -rf bin dist .tools
