"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [controls, search, filters, count] = ["controls", "search", "filters", "count"].map((id) => document.getElementById(id));
const lower = (node) => node.textContent.toLowerCase();
// What a search can hide. A match in a fold's summary keeps the whole fold.
const items = all("main tbody tr, main li, main pre, main dl div").map((node) => ({
  node,
  text: [node.closest("details")?.firstElementChild, ...(node.cells ?? [node])].filter(Boolean).map(lower).join(" "),
  statuses: all(".badge", node).map((badge) => badge.textContent),
}));
const chosen = new Set();

function apply() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const narrowed = words.length > 0 || chosen.size > 0;
  const kept = new Set();
  let matches = 0;
  for (const { node, text, statuses } of items) {
    const shown = words.every((word) => text.includes(word)) && (!chosen.size || statuses.some((each) => chosen.has(each)));
    if (node.hidden === shown) node.hidden = !shown;
    if (!shown) continue;
    matches += 1;
    for (let above = node.parentElement; above && !kept.has(above); above = above.parentElement) kept.add(above);
  }
  for (const holder of all("main :is(section, table, details, dl, figure)")) holder.hidden = narrowed && !kept.has(holder);
  for (const fold of all("details")) fold.open = narrowed && kept.has(fold);
  count.textContent = narrowed ? `${matches} of ${items.length}` : "";
}

for (const [status, badge] of new Map(all("main tbody .badge").map((each) => [each.textContent, each]))) {
  const button = filters.appendChild(document.createElement("button"));
  button.textContent = status;
  button.className = badge.classList[1];
  button.setAttribute("aria-pressed", false);
  button.addEventListener("click", () => {
    if (!chosen.delete(status)) chosen.add(status);
    button.setAttribute("aria-pressed", chosen.has(status));
    apply();
  });
}
search.addEventListener("input", apply);
addEventListener("beforeprint", () => all("details").forEach((fold) => (fold.open = true)));
addEventListener("afterprint", apply);
controls.hidden = items.length === 0;
