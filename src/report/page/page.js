"use strict";
/** @typedef {{level: string, check: string, message: string}} Finding */
/** @typedef {{file: string, line: number, name: string, verdict: string, every_width: boolean, seconds: number,
 *    summary: string, provers: string[], needs: ?string, explanation: ?string, findings: Finding[]}} Row */
/** @typedef {{file: string, name: string, before: ?string, after: ?string}} Change */

const PAGE_SIZE = 200;
const VERDICTS = ["proved", "refuted", "unknown", "unsupported", "vacuous", "error"];
/** Two bars for each power of ten, from 0.1 ms. */
const BARS = 13;

/** @type {(selector: string) => any} */
const find = selector => document.querySelector(selector);
/** @type {[string, Row[], ?Change[], string[]]} */
const [conclusion, rows, changes, needs] = JSON.parse(find("#data").textContent);
/** @type {(row: Row) => boolean} */
const fails = row => row.findings.some(finding => finding.level === "error");
/** Plain refutations come first. @type {(row: Row) => number} */
const oddness = row => row.needs ? needs.indexOf(row.needs) : needs.length;
/** @type {Record<string, (row: Row) => boolean>} */
const filters = {
  all: () => true,
  failing: fails,
  ...Object.fromEntries(VERDICTS.map(verdict => [verdict, (/** @type {Row} */ row) => row.verdict === verdict])),
  "every width": row => row.every_width,
  ...Object.fromEntries(needs.map(words => [`by ${words}`, (/** @type {Row} */ row) => row.needs === words])),
};
// The address holds the view, so that a link can share it.
const view = new URLSearchParams(location.hash.slice(1));

/** @type {(tag: string, className: string, ...children: (string | Node)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(seconds: number) => string} */
const duration = seconds => seconds < 0.9995 ? `${+(seconds * 1000).toPrecision(3)} ms` : `${+seconds.toPrecision(3)} s`;

/** @type {(row: Row) => HTMLElement} */
function showCase(row) {
  const place = `${row.file}:${row.line}`;
  const said = row.findings[0]?.message ?? row.summary;
  const head = make("summary", "", make("b", row.verdict, row.verdict), make("span", "", row.name || place),
    make("span", fails(row) ? "failing" : "", said), make("span", "", duration(row.seconds)));
  const findings = row.findings.map(it => make("p", it.level, `${it.level} (${it.check}): ${it.message}`));
  const body = row.explanation ? make("pre", "", row.explanation) : make("p", "", row.summary);
  return make("details", "", head, make("p", "place", [place, ...row.provers].join(" · ")), ...findings, body);
}

/** @type {(shown: Row[]) => void} */
function plot(shown) {
  /** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
  const draw = (tag, attributes, text = "") => {
    const element = find("#plot").appendChild(document.createElementNS(find("#plot").namespaceURI, tag));
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    return Object.assign(element, { textContent: text });
  };
  const bars = Array.from({ length: BARS }, () => VERDICTS.map(() => 0));
  for (const { seconds, verdict } of shown) {
    bars[Math.max(0, Math.min(BARS - 1, Math.floor(2 * (Math.log10(seconds) + 4))))][VERDICTS.indexOf(verdict)]++;
  }
  const totals = bars.map(counts => counts.reduce((sum, count) => sum + count));
  const scale = 130 / Math.max(1, ...totals);
  find("#plot").replaceChildren();
  bars.forEach((counts, bar) => {
    let [x, y] = [25 + bar * 66, 150];
    counts.forEach((count, at) => {
      const height = count && Math.max(1, count * scale);
      if (count) draw("rect", { x: x + 2, y: y -= height, width: 62, height, class: VERDICTS[at] });
    });
    if (totals[bar]) draw("text", { x: x + 33, y: y - 4 }, `${totals[bar]}`);
    if (bar % 2 === 0) draw("text", { x, y: 165 }, duration(10 ** (bar / 2 - 4)));
  });
}

/** @type {(most?: number) => void} */
function show(most = PAGE_SIZE) {
  const filter = Object.hasOwn(filters, view.get("only") ?? "") ? `${view.get("only")}` : "all";
  const words = (view.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const shown = rows.filter(filters[filter]).filter(row => words.every(word =>
    [row.name, row.file, row.summary, ...row.findings.map(it => it.message)].join(" ").toLowerCase().includes(word)));
  if (view.get("order") === "slow") shown.sort((a, b) => b.seconds - a.seconds);
  else if (!view.get("order")) {
    shown.sort((a, b) => +fails(b) - +fails(a) || b.findings.length - a.findings.length || oddness(a) - oddness(b));
  }
  for (const button of find("#totals").children) button.ariaPressed = button.value === filter;
  find("#count").textContent = `${shown.length} of ${rows.length}`;
  find("#cases").replaceChildren(...shown.slice(0, most).map(showCase));
  Object.assign(find("#more"), { hidden: shown.length <= most, onclick: () => show(most * 2) });
  plot(shown);
}

/** @type {(key: string, value: string) => void} */
function choose(key, value) {
  view.set(key, value);
  history.replaceState(null, "", `#${view}`);
  show();
}

Object.assign(find("#conclusion"), { textContent: conclusion, className: conclusion.split(":")[0] });
for (const [name, test] of Object.entries(filters)) {
  const count = rows.filter(test).length;
  const button = make("button", name.startsWith("by ") ? "refuted" : name, make("b", "", `${count}`), name);
  if (count) find("#totals").append(Object.assign(button, { value: name, onclick: () => choose("only", name) }));
}
for (const key of ["search", "order"]) {
  Object.assign(find(`#${key}`), { value: view.get(key) ?? "", oninput: () => choose(key, find(`#${key}`).value) });
}
if (changes) {
  find("#changes").hidden = false;
  find("#changes p").textContent = changes.length ? `Changed: ${changes.length}.` : "No verdict has changed.";
  find("#changes table").hidden = !changes.length;
  for (const { name, file, before, after } of changes) {
    const sides = [before, after].map(side => make("td", side?.split(" ")[0] ?? "", side ?? "absent"));
    find("#changes tbody").append(make("tr", "", make("td", "", name), make("td", "", file), ...sides));
  }
}
show();
