"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [controls, search, filters, count, answer, printed] = ["controls", "search", "filters", "count", "answer", "printed"].map((id) => document.getElementById(id));
const MOST_HIGHLIGHTED = 200;
const MOST_NAMED = 3;

// Package names do not tell capitals, dots, dashes and underscores apart, and people leave them out.
const folded = (text) => text.toLowerCase().replace(/[_.]/g, "-");
const asName = (text) => text.normalize("NFKC").toLowerCase().replace(/[-_.\s]/g, "");
const listed = (words, type) => new Intl.ListFormat("en-GB", { type }).format(words);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// What a search can hide. An item inside a row's fold has that row as its owner.
const items = new Map();
for (const node of all("tbody tr:not(.more), .names li, pre, main dl div")) {
  const owner = items.get(node.closest(".more")?.previousElementSibling);
  const heading = node.closest("table")?.caption ?? node.closest("details")?.firstElementChild;
  const ids = all("[title]", node).map((each) => each.title);
  const own = folded([...[...(node.cells ?? [node])].map((each) => each.textContent), ...ids, node.dataset.names, node.dataset.words].join(" "));
  const kind = node.parentElement.dataset.kind;
  const name = (node.cells?.[0].firstChild ?? node).textContent;
  const statuses = all(".badge", node).map((badge) => badge.textContent);
  items.set(node, {
    node, owner, own, kind, name,
    text: [own, folded(heading?.textContent ?? ""), owner?.text].join(" "),
    names: kind ? [name, ...(node.dataset.names?.split(" ") ?? [])].map(asName) : [],
    statuses: statuses.length ? statuses : owner?.statuses ?? [],
  });
}
const scopes = all("#scopes > div");
const folds = all("details").map((node) => ({ node, wasOpen: node.open }));
const chosen = new Set();

// "Spreadsheets" finds "spreadsheet", unless it is the name of something.
function asOnThePage(word) {
  const isName = [...items.values()].some((item) => item.names.includes(word) || item.own.includes(`:${word}`));
  return isName ? word : word.replace(/(?<=\p{L}{4})s$/u, "");
}

function apply() {
  // As a requirements file or an import has it: pandas>=2, markitdown[pdf], import yaml.
  const query = search.value.trim().replace(/^(?:import|pip install)\s+/, "").replace(/^([\w.-]+)\s*(?:\[|[<>=~!]=|[<>]\s*\d).*/, "$1");
  const words = folded(query).split(/\s+/).filter(Boolean).map(asOnThePage);
  const name = asName(query);
  const narrowed = words.length > 0 || chosen.size > 0;
  const [kept, opened, named, matches] = [new Set(), new Set(), [], []];
  const withAncestors = (set, node) => {
    for (let each = node; each && !set.has(each); each = each.parentElement) set.add(each);
  };
  for (const item of items.values()) {
    const isNamed = name && item.names.includes(name);
    // A filter does not keep a search from what has no status.
    const passes = !chosen.size || (item.statuses.length ? item.statuses.some((each) => chosen.has(each)) : words.length);
    item.matches = isNamed || item.owner?.isNamed || (passes && words.every((word) => item.text.includes(word)));
    item.isNamed = isNamed;
    if (isNamed) named.push(item);
    if (!item.matches) continue;
    withAncestors(kept, item.node);
    if (item.owner) withAncestors(kept, item.owner.node);
    if (!item.owner?.matches) matches.push(item);
    if (!item.owner?.matches || (!item.owner.kind && words.some((word) => item.own.includes(word)))) withAncestors(opened, item.node);
  }
  for (const more of all(".more")) if (items.get(more.previousElementSibling).matches) kept.add(more);
  for (const node of [...items.keys(), ...all("section, table, details, .more, .names, main dl, figure")]) {
    const hidden = narrowed && !kept.has(node) && !items.get(node.closest(".more")?.previousElementSibling)?.matches;
    if (node.hidden !== hidden) node.hidden = hidden;
  }
  for (const { node, wasOpen } of folds) node.open = wasOpen || (narrowed && opened.has(node));
  document.body.classList.toggle("narrowed", narrowed);
  document.body.classList.toggle("searching", words.length > 0);
  for (const button of filters.children) button.setAttribute("aria-pressed", chosen.has(button.textContent));
  count.textContent = narrowed ? `${matches.length} of ${items.size}` : "";
  const limits = [words.length && `match “${query}”`, chosen.size && `are marked ${listed([...chosen], "disjunction")}`];
  printed.textContent = narrowed ? `This is not the whole page: only the rows that ${limits.filter(Boolean).join(" and ")}.` : "";
  const lines = name ? verdict(query, named, matches) : [];
  answer.replaceChildren(...(narrowed && !lines.length && !matches.length ? [line("neutral", "no match", "Nothing on this page matches.")] : lines));
  highlight(words, matches);
}

const line = (tone, status, ...rest) => element("p", "", element("b", `badge ${tone}`, status), " ", ...rest);

function verdict(query, named, matches) {
  const lines = named.slice(0, MOST_NAMED).map(present);
  // A system package, or a package of another Python, does not settle whether the program or the import is there.
  if (named.some((item) => scopes.some((scope) => scope.dataset.kind === item.kind))) return lines;
  const tasks = matches.filter((item) => item.kind === "task");
  if (!named.length && isSubject(query, matches)) return tasks.slice(0, MOST_NAMED).map(present);
  const [absent, unknown] = [[], []];
  for (const scope of scopes) {
    const { kind, absence, byPart, unlisted, note } = scope.dataset;
    const similar = byPart && [...items.values()].find((item) => item.kind === kind && item.names[0].includes(asName(query)));
    if (similar) lines.push(present(similar));
    else if (unlisted.split(" ").includes(query.split(".")[0].toLowerCase())) lines.push(line("unknown", "not looked at", note));
    else if (scope.textContent) unknown.push(scope);
    else absent.push(absence);
  }
  if (absent.length) lines.push(line("neutral", "absent", `No ${listed(absent, "disjunction")} named “${query}” is installed.`));
  if (unknown.length) {
    // One piece of advice leaves room for the matches on a phone. The last section has the rest.
    const isAlike = (scope) => scope.textContent === unknown[0].textContent;
    const kinds = (some) => listed(some.map((scope) => `${scope.dataset.kind}s`), "conjunction");
    const others = unknown.filter((scope) => !isAlike(scope));
    const also = others.length ? ` (or the ${kinds(others)}: see the last section)` : "";
    lines.push(line("unknown", "not looked at", `It may be among the ${kinds(unknown.filter(isAlike))}${also}. `, ...unknown[0].cloneNode(true).childNodes));
  }
  return lines;
}

// Whether it asks for a task or a category, and not for one thing by its name.
function isSubject(query, matches) {
  const word = asOnThePage(folded(query));
  return matches.some(({ node, kind, name }) => {
    const about = kind === "task" ? `${name} ${node.dataset.words}` : node.closest("table")?.caption?.textContent ?? "";
    return /\s/.test(query) || folded(about).split(/[\s(),]+/).some((each) => each === word || each === `${word}s`);
  });
}

function present({ node, kind, name }) {
  const badges = all(".badge", node).filter((each) => kind === "task" || each.matches(".bad"));
  if (kind === "task") return element("p", "", badges[0].cloneNode(true), ` ${name}`);
  const version = node.querySelector("[data-title=Version]")?.firstChild;
  if (version?.matches?.(".unknown")) return line("unknown", "unknown", `The ${kind} ${name} could not be read.`);
  const text = `The ${kind} ${name} ${version?.nodeType === Node.TEXT_NODE ? version.data : ""}`;
  return line("good", "present", text, ...badges.flatMap((each) => [" ", each.cloneNode(true)]));
}

function highlight(words, matches) {
  if (!CSS.highlights) return;
  const found = new Highlight();
  for (const { node } of words.length ? matches.slice(0, MOST_HIGHLIGHTED) : []) {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const piece = walker.currentNode;
      const text = folded(piece.data);
      for (const word of words) {
        for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
          found.add(new StaticRange({ startContainer: piece, startOffset: at, endContainer: piece, endOffset: at + word.length }));
        }
      }
    }
  }
  CSS.highlights.set("match", found);
}

function narrow() {
  apply();
  scrollTo(0, 0);
}

// Each entry of the browser's history keeps its own search, so that Back returns to it.
const remember = () => history.replaceState({ query: search.value, chosen: [...chosen] }, "");
function restore(state) {
  if (!state && !search.value && !chosen.size) return;
  search.value = state?.query ?? "";
  chosen.clear();
  for (const status of state?.chosen ?? []) chosen.add(status);
  apply();
}

const tones = new Map();
for (const { textContent, classList } of all("tbody .badge")) {
  tones.set(textContent, (tones.get(textContent) ?? classList[1]) === classList[1] ? classList[1] : "neutral");
}
for (const [status, tone] of tones) {
  const button = filters.appendChild(element("button", tone, status));
  button.setAttribute("aria-pressed", false);
  button.addEventListener("click", () => {
    if (!chosen.delete(status)) chosen.add(status);
    narrow();
    remember();
  });
}
search.addEventListener("input", narrow);
search.addEventListener("change", remember);
addEventListener("click", ({ target }) => {
  if (!target.closest("a[href^='#']")) return;
  remember();
  restore(null); // what the link leads to may be hidden
});
addEventListener("popstate", () => restore(history.state));
addEventListener("pageshow", () => restore(history.state));
addEventListener("beforeprint", () => folds.forEach(({ node }) => (node.open = true)));
addEventListener("afterprint", apply);
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${controls.offsetHeight}px`)).observe(controls);
controls.hidden = items.size === 0;
