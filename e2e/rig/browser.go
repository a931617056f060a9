package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Browser is one tab of a headless Chromium with a profile of its own.
type Browser struct {
	// Ctx is the tab, for chromedp calls that have no helper here.
	Ctx context.Context

	t      testing.TB
	mu     sync.Mutex
	errors []string
}

// Chromium starts a browser at desktop size.
func Chromium(t testing.TB) *Browser {
	t.Helper()
	path := Need(t, "sudo apt-get install chromium", "chromium", "chromium-browser", "google-chrome")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.WSURLReadTimeout(Timeout))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to start as root otherwise.
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	t.Cleanup(func() { stop(); stopAllocator() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start %s: %v", path, err)
	}
	b := &Browser{Ctx: ctx, t: t}
	b.watchConsole()
	b.Resize(1440, 900)
	return b
}

func (b *Browser) watchConsole() {
	messages := chromedp.Console(b.Ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type == "error" || m.IsException() {
				b.mu.Lock()
				b.errors = append(b.errors, m.URL+": "+m.Text)
				b.mu.Unlock()
			}
		}
	}()
}

// ConsoleErrors returns the console's errors since it was last called.
func (b *Browser) ConsoleErrors() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	errors := b.errors
	b.errors = nil
	return errors
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Ctx, Timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, awaited if it is a promise.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, fmt.Sprintf("evaluate %.80s", expression), chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Open goes to a URL and waits for it to load.
func (b *Browser) Open(url string) {
	b.t.Helper()
	run(b, "open "+url, chromedp.Navigate(url))
}

// SignIn opens a one-time link and presses its button.
func (b *Browser) SignIn(link string) {
	b.t.Helper()
	b.Open(link)
	b.Click("main button")
	b.Await(`document.querySelector("nav")`)
}

// Click clicks the first visible match of a CSS selector.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Type types into the field that a CSS selector names.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	run(b, "type into "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Press presses keys wherever the focus is. "\r" is Enter and "\t" is Tab.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	for _, r := range keys {
		if unicode.IsControl(r) {
			run(b, "press "+keys, chromedp.KeyEvent(string(r)))
			continue
		}
		// chromedp sends a key's character apart, where a page cannot prevent it.
		for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Key: string(r), Text: string(r)}, {Type: "keyUp", Key: string(r)}} {
			if _, err := chromedp.Call(b.Ctx, input.DispatchKeyEvent, event); err != nil {
				b.t.Fatalf("press %c: %v", r, err)
			}
		}
	}
}

// Await waits, across navigations, until the page has loaded, no htmx request
// is under way and a JavaScript expression is truthy.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	probe := `document.readyState === "complete" && !document.querySelector(".htmx-request") && !!(` + expression + `)`
	held := false
	defer func() {
		if !held {
			b.t.Logf("the page at %s says:\n%s", b.Location(), b.Text("body"))
		}
	}()
	Eventually(b.t, expression, func() bool {
		ctx, cancel := context.WithTimeout(b.Ctx, Timeout)
		defer cancel()
		ok, err := chromedp.Run(ctx, chromedp.Evaluate[bool](probe))
		held = err == nil && ok
		return held
	})
}

// AwaitText waits until the first match of a CSS selector shows the text.
func (b *Browser) AwaitText(selector, text string) {
	b.t.Helper()
	b.Await(fmt.Sprintf(`document.querySelector(%s)?.innerText.replace(/\s+/g, " ").includes(%s)`, quote(selector), quote(text)))
}

// Text returns what the first match of a CSS selector shows, singly spaced.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return strings.Join(strings.Fields(Eval[string](b, `document.querySelector(`+quote(selector)+`)?.innerText ?? ""`)), " ")
}

// Location returns the tab's URL.
func (b *Browser) Location() string {
	b.t.Helper()
	return run(b, "read the location", chromedp.Location())
}

// Resize sets the viewport in CSS pixels.
func (b *Browser) Resize(width, height int64) {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(width, height))
}

// Scheme prefers the "light" or "dark" colour scheme.
func (b *Browser) Scheme(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatalf("prefer %s: %v", scheme, err)
	}
}

// DisableScripts turns the pages' JavaScript off. The helpers keep working.
func (b *Browser) DisableScripts() {
	b.t.Helper()
	off := emulation.SetScriptExecutionDisabledParams{Value: true}
	if _, err := chromedp.Call(b.Ctx, emulation.SetScriptExecutionDisabled, off); err != nil {
		b.t.Fatalf("disable scripts: %v", err)
	}
}

// Screenshot saves the viewport as a PNG.
func (b *Browser) Screenshot(path string) {
	b.t.Helper()
	if err := os.WriteFile(path, run(b, "take a screenshot", chromedp.CaptureScreenshot()), 0o644); err != nil {
		b.t.Fatal(err)
	}
}

// Violations runs axe-core on the page and describes each thing it finds.
func (b *Browser) Violations() []string {
	b.t.Helper()
	if !Eval[bool](b, `"axe" in window`) {
		source, err := os.ReadFile(filepath.Join(NeedNPM(b.t, "axe-core"), "axe.min.js"))
		if err != nil {
			b.t.Fatal(err)
		}
		Eval[bool](b, string(source)+";true")
	}
	return Eval[[]string](b, `axe.run({resultTypes: ["violations"]}).then(r => r.violations.flatMap(v =>
		v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)))`)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s) // A string always encodes.
	return string(quoted)
}
