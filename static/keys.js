// Keys and small conveniences. Every page works without this file: a key only
// presses a control that carries it in data-key.
"use strict";
document.documentElement.classList.add("js");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const rows = () => all("a[data-item]");
const openItem = () => one("a[data-item][aria-current]")?.dataset.item;
const busy = () => one(".htmx-request:not(#arrivals, [data-preview])") !== null;

function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  return element;
}

function select(row) {
  for (const other of rows()) other.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  reveal(row).scrollIntoView({ block: "nearest" });
}

function move(by) {
  const list = rows();
  list[list.findIndex((row) => row.hasAttribute("aria-current")) + by]?.click();
}

function press(control) {
  // A requirement that is not met takes the cursor in place of the decision.
  const unmet = control.dataset.unmet && control.form.querySelector(`[name="${control.dataset.unmet}"]:not([type="radio"])`);
  if (unmet && !unmet.value) return reveal(unmet).focus();
  if (control.matches("summary")) return reveal(control).parentElement.querySelector("textarea, input:not([type='hidden']), button").focus();
  if (control.matches("fieldset")) return (control.querySelector(":checked") ?? control.querySelector("input")).focus();
  if (control.matches("input")) control.focus();
  if (!control.matches("[type='search']")) control.click();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type='checkbox'], [type='radio'])");
  if (typing && event.key === "Escape") return event.target.blur();
  if (event.key === "Enter" && event.repeat && !event.target.matches("textarea")) return event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.querySelector("[data-main]")?.click();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (one("#keys:popover-open") && event.key !== "?") return;
  if (localStorage.keysOff) return;
  if (event.key === "j" || event.key === "k") return one("form.htmx-request[hx-post]") || move(event.key === "j" ? 1 : -1);
  if (event.key === "x") return one(".item:has([aria-current]) input")?.click();
  // With rows ticked, or a file open, a verdict's key moves to the button for them all.
  const bulk = all("[data-bulk-key]").find((b) => b.dataset.bulkKey === event.key && b.offsetParent);
  if (bulk) return bulk.focus();
  const control = all("[data-key]").find((c) => c.dataset.key === event.key);
  if (!control && event.key === "/" && one(".bar")) location.assign("/claims");
  if (!control) return;
  event.preventDefault();
  // A held key acts once, and never on an item that is still on its way.
  if (!event.repeat && !busy()) press(control);
});

// The second click of a double click would land on the next item's button.
document.addEventListener("click", (event) => {
  if (event.target.closest("form[method='post'] button, button[form]") && event.detail > 1) event.preventDefault();
}, true);

document.addEventListener("click", (event) => {
  const row = event.target.closest("a[data-item]");
  if (row && !event.ctrlKey && !event.metaKey && !event.shiftKey) select(row);
  event.target.closest("[data-dismiss]")?.closest(".toast").remove();
  const copy = event.target.closest("[data-copy]");
  if (!copy) return;
  const text = copy.closest(".terminal").querySelector("pre");
  getSelection().selectAllChildren(text);
  navigator.clipboard?.writeText(text.textContent).then(() => (copy.textContent = "Copied"), () => {});
});

document.addEventListener("change", (event) => {
  const { target } = event;
  if (target.matches("[data-all]")) all(`input[name="${target.dataset.all}"]:not([hidden])`, target.form).forEach((box) => (box.checked = target.checked));
  if (target.matches("#keys-off")) localStorage.keysOff = target.checked ? "yes" : "";
});

// After a decision the list comes back from the server, where reach may have
// reordered it. The rows keep the order that the reviewer was looking at.
let order = [];
let decided;

document.addEventListener("htmx:config:request", (event) => {
  const { request } = event.detail.ctx;
  if (request.method !== "POST" || !request.body.has("then")) return;
  order = rows().map((row) => row.dataset.item);
  decided = openItem();
  const at = order.indexOf(decided);
  request.body.set("then", order[at + 1] ?? order[at - 1] ?? "");
});

document.addEventListener("htmx:after:swap", () => {
  // A rewording takes the place of the claim that it replaced.
  if (order.includes(decided) && openItem() && !order.includes(openItem())) order[order.indexOf(decided)] = openItem();
  const rank = (item) => order.indexOf(item.querySelector("a").dataset.item);
  for (const list of order.length ? all(".queue-rows ul") : []) {
    if (all(".item", list).every((item) => rank(item) >= 0)) list.append(...all(".item", list).sort((a, b) => rank(a) - rank(b)));
  }
  order = [];
  arrive();
});

document.addEventListener("htmx:error", () => (one("#offline").hidden = false));
document.addEventListener("htmx:after:request", () => (one("#offline").hidden = true));

// What is typed beside a claim waits in this tab while the audience page is open.
const scopeNames = ["scope", "paths", "except_paths", "groups", "repos", "pin"];
const typedFields = () => all(".rail[data-claim] :is(textarea, input:not([type='hidden']))[name]");
const isBox = (field) => field.matches("[type='checkbox'], [type='radio']");
const fieldKey = (field) => `${field.form.elements.form_name?.value} ${field.name} ${isBox(field) ? field.value : ""}`;
const contentOf = (field) => (isBox(field) ? field.checked : field.value);
const edited = (field) => (isBox(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-scope-of]");
  if (!link) return;
  // The preview, which writes the link, may be behind the last keystroke.
  const form = one(link.dataset.scopeOf);
  const sent = form ? [...new FormData(form)].filter(([name]) => scopeNames.includes(name)) : [];
  if (sent.length && all("[name]", form).some((field) => scopeNames.includes(field.name) && edited(field))) {
    link.search = new URLSearchParams([...sent, ["bounds", "yes"], ["pin", ""]]);
  }
  const rail = one(".rail[data-claim]");
  if (!rail) return;
  const fields = Object.fromEntries(typedFields().map((field) => [fieldKey(field), contentOf(field)]));
  sessionStorage.typed = JSON.stringify({ claim: rail.dataset.claim, version: rail.dataset.version, fields });
});

function restoreTyped() {
  const rail = one(".rail[data-claim]");
  const typed = JSON.parse(sessionStorage.typed ?? "null");
  if (!rail || typed?.claim !== rail.dataset.claim) return;
  sessionStorage.removeItem("typed");
  // A scope that was brought back, or that someone has set meanwhile, comes first.
  const scopeIsSet = new URLSearchParams(location.search).has("scope") || typed.version !== rail.dataset.version;
  for (const field of typedFields()) {
    const content = typed.fields[fieldKey(field)];
    if (content === undefined || content === contentOf(field) || (scopeIsSet && scopeNames.includes(field.name))) continue;
    field[isBox(field) ? "checked" : "value"] = content;
    reveal(field).closest(".org-only")?.classList.remove("org-only");
  }
  // htmx listens only once the page has loaded.
  setTimeout(() => one("#decision")?.dispatchEvent(new Event("change")));
}

// shown names what the queue's pane holds, to tell when another item has opened.
let shown;

// arrive puts the selected row, the top of a newly opened item and any refusal in view.
function arrive() {
  const showing = `${openItem()} ${one(".rail[data-claim]")?.dataset.claim} ${one("#lines .pager")?.textContent}`;
  if (shown && showing !== shown) {
    for (const pane of [window, one("#detail")]) pane?.scrollTo(0, 0);
    restoreTyped();
  }
  shown = showing;
  const current = one("a[data-item][aria-current]");
  if (current && !current.dataset.seen) select(current);
  if (current) current.dataset.seen = "yes";
  const fault = one("[aria-invalid='true']") ?? one(".callout[role='alert']");
  if (fault && !fault.dataset.seen) reveal(fault).focus();
  if (fault) fault.dataset.seen = "yes";
  if (one("#keys-off")) one("#keys-off").checked = Boolean(localStorage.keysOff);
}

document.addEventListener("DOMContentLoaded", arrive);
addEventListener("pageshow", restoreTyped);
