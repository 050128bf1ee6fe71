"use strict";
/** @typedef {{level: string, check: string, message: string}} Finding */
/** @typedef {{file: string, line: number, name: string, verdict: string, every_width: boolean, seconds: number,
 *    summary: string, provers: string[], group: ?string, oddness: number, is_expected: boolean, explanation: ?string,
 *    findings: Finding[], words?: string}} Row */
/** @typedef {{file: string, name: string, before: ?string, after: ?string}} Change */

const PAGE_SIZE = 200;
const MOST_SUGGESTED_FILES = 500;
const MOST_GROUPS = 100;
const MOST_CHANGES = 1000;
const VERDICTS = ["proved", "refuted", "unknown", "unsupported", "vacuous", "error"];
/** Two bars for each power of ten, from 0.1 ms. */
const BARS = 13;

/** @type {(selector: string) => any} */
const select = selector => document.querySelector(selector);
/** Times are in seconds since 1970. @type {{rows: Row[], changes: ?Change[], finished: ?number, earlier: ?number}} */
const { rows, changes, finished, earlier } = JSON.parse(select("#data").textContent);

/** @type {(row: Row, level: string) => boolean} */
const has = (row, level) => row.findings.some(finding => finding.level === level);
/** @type {(row: Row) => boolean} */
const fails = row => has(row, "error");
/** @type {(row: Row) => string} */
const place = row => `${row.file}:${row.line}`;
/** Most pairs are called `src`, and only their files tell them apart. @type {(row: Row) => string} */
const caseName = row => row.name.startsWith("src") ? `${row.file.split("/").pop()}: ${row.name}` : row.name || place(row);
/** @type {(verdict: string) => string} */
const word = verdict => verdict === "error" ? "unreadable" : verdict;
/** @type {(row: Row) => string} */
const outcome = row => word(row.verdict) + (row.is_expected ? ", expected" : "");
/** @type {(seconds: number) => string} */
const duration = seconds => seconds < 0.9995 ? `${+(seconds * 1000).toPrecision(3)} ms` : `${+seconds.toPrecision(3)} s`;
/** @type {(seconds: number) => string} */
const date = seconds => new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Record<string, (row: Row) => boolean>} */
const filters = {
  all: () => true,
  failing: fails,
  warning: row => has(row, "warning"),
  excused: row => has(row, "excused"),
  ...Object.fromEntries(VERDICTS.map(verdict => [verdict, (/** @type {Row} */ row) => row.verdict === verdict])),
  "every width": row => row.every_width,
};
/** @type {Record<string, (a: Row, b: Row) => number>} */
const orders = {
  "": (a, b) => +fails(b) - +fails(a) || b.findings.length - a.findings.length || a.oddness - b.oddness,
  file: () => 0,
  slow: (a, b) => b.seconds - a.seconds,
};
/** @type {Map<string, Row[]>} */
const sorted = new Map();
// The address holds the view and the open case, so that a link can share them.
let view = new URLSearchParams();
/** @type {Row[]} */
let unlisted = [];

/** @type {(tag: string, className: string, ...children: (string | Node)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @type {(row: Row) => HTMLElement[]} */
function caseBody(row) {
  const findings = row.findings.map(it => make("p", it.level === "error" ? "failing" : it.level, `${it.check}: ${it.message}`));
  const account = row.explanation ? make("pre", "", row.explanation) : make("p", "", row.summary);
  return [make("p", "dim", [place(row), ...row.provers].join(" · ")), ...findings, account];
}

/** @type {(row: Row) => HTMLElement} */
function showCase(row) {
  const head = make("summary", "", make("b", row.is_expected ? "expected" : row.verdict, outcome(row)),
    make("span", "", caseName(row)), make("span", fails(row) ? "failing" : "dim", row.findings[0]?.message ?? row.summary),
    make("span", "dim", duration(row.seconds)));
  const details = Object.assign(make("details", "", head, ...caseBody(row)), { open: view.get("case") === place(row) });
  head.onclick = () => {
    if (!details.open) remember("case", place(row), true);
    else if (view.get("case") === place(row)) remember("case", "", false);
  };
  return details;
}

/** @type {(shown: Row[]) => void} */
function plot(shown) {
  const bars = Array.from({ length: BARS }, () => VERDICTS.map(() => 0));
  for (const { seconds, verdict } of shown) {
    bars[Math.max(0, Math.min(BARS - 1, Math.floor(2 * (Math.log10(seconds) + 4))))][VERDICTS.indexOf(verdict)]++;
  }
  const totals = bars.map(counts => counts.reduce((sum, count) => sum + count));
  select("#plot").replaceChildren(...bars.map((counts, bar) => {
    const blocks = counts.flatMap((count, at) => {
      const block = make("i", VERDICTS[at]);
      block.style.height = `max(1px, ${100 * count / Math.max(...totals)}%)`;
      return count ? [block] : [];
    });
    const tick = bar % 2 === 0 && bar < BARS - 1 ? duration(10 ** (bar / 2 - 4)) : "";
    return make("div", "bar", ...blocks, make("span", "dim", `${totals[bar] || ""}`), make("small", "", tick));
  }));
  const present = VERDICTS.filter((_, at) => bars.some(counts => counts[at]));
  select("#legend").replaceChildren(...present.map(verdict => make("span", "", make("i", verdict), word(verdict))));
}

/** All that the page shows of a case. @type {(row: Row) => string} */
function searchText(row) {
  const findings = row.findings.map(it => `${it.check} ${it.message}`);
  const texts = [outcome(row), row.name, place(row), row.summary, row.explanation, ...row.provers, ...findings];
  return row.words ??= texts.join(" ").toLowerCase();
}

/** @type {() => Row[]} */
function chosenRows() {
  /** @type {(table: object, key: string, usual: string) => string} */
  const known = (table, key, usual) => Object.hasOwn(table, view.get(key) ?? usual) ? view.get(key) ?? usual : usual;
  const order = known(orders, "order", "");
  if (!sorted.has(order)) sorted.set(order, [...rows].sort(orders[order]));
  const [group, file] = [view.get("group"), view.get("file") ?? ""];
  const words = (view.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (sorted.get(order) ?? []).filter(filters[known(filters, "only", "all")]).filter(row =>
    (!group || row.group === group) && row.file.includes(file) && words.every(it => searchText(row).includes(it)));
}

/** Gives the first case that it adds. @type {() => HTMLElement | undefined} */
function showMore() {
  const added = unlisted.splice(0, PAGE_SIZE).map(showCase);
  select("#cases").append(...added);
  select("#more").hidden = !unlisted.length;
  return added[0];
}

/** @type {() => void} */
function show() {
  unlisted = chosenRows();
  select("#count").textContent = `${unlisted.length} of ${rows.length}`;
  plot(unlisted);
  // A linked case that is not on the first page comes before it.
  const linked = view.has("case") ? unlisted.findIndex(row => place(row) === view.get("case")) : -1;
  if (linked >= PAGE_SIZE) unlisted.unshift(...unlisted.splice(linked, 1));
  for (const button of document.querySelectorAll("button[name]")) {
    const key = button.getAttribute("name") ?? "";
    button.ariaPressed = `${button.getAttribute("value") === (view.get(key) ?? (key === "only" ? "all" : ""))}`;
  }
  select("#cases").replaceChildren();
  showMore();
}

/** With `isStep`, Back undoes it. @type {(key: string, value: string, isStep: boolean) => void} */
function remember(key, value, isStep) {
  if (value) view.set(key, value);
  else view.delete(key);
  history[isStep ? "pushState" : "replaceState"](null, "", `#${view}`);
}

/** @type {() => void} */
function followAddress() {
  view = new URLSearchParams(location.hash.slice(1));
  for (const key of ["search", "file", "order"]) select(`#${key}`).value = view.get(key) ?? "";
  show();
  select("details[open]")?.scrollIntoView();
}

/** A second press lets go of it. @type {(key: string, value: string, button: HTMLElement) => HTMLElement} */
function choice(key, value, button) {
  const onclick = () => {
    view.delete(key === "only" ? "group" : "only");
    remember(key, view.get(key) === value ? "" : value, true);
    show();
  };
  return Object.assign(button, { name: key, value, onclick });
}

/** @type {() => void} */
function showTotals() {
  const counts = Object.fromEntries(Object.entries(filters).map(([name, test]) => [name, rows.filter(test).length]));
  for (const [name, count] of Object.entries(counts).filter(([, count]) => count)) {
    const isCalm = name !== "proved" && rows.filter(filters[name]).every(row => row.is_expected);
    select("#totals").append(choice("only", name, make("button", isCalm ? "expected" : name, make("b", "", `${count}`), word(name))));
  }
  const notable = ["failing", "warning", "excused"].filter(name => counts[name]).map(name => `${counts[name]} ${name}`);
  const className = counts.failing ? "failed" : "passed";
  Object.assign(select("#conclusion"), { className, textContent: className + (notable.length ? `: ${notable.join(", ")}` : "") });
  select("#date").textContent = finished ? `Finished ${date(finished)}` : "";
}

/** The plainest come first, and of those the commonest. @type {(section: string, verdict: string) => void} */
function showGroups(section, verdict) {
  /** @type {Map<string, {count: number, oddness: number}>} */
  const groups = new Map();
  for (const { group, oddness } of rows.filter(filters[verdict])) {
    if (group) groups.set(group, { count: (groups.get(group)?.count ?? 0) + 1, oddness });
  }
  const ranked = [...groups].sort(([, a], [, b]) => a.oddness - b.oddness || b.count - a.count).slice(0, MOST_GROUPS);
  select(section).hidden = !ranked.length;
  select(`${section} div`).append(...ranked.map(([group, { count }]) =>
    choice("group", group, make("button", "", make("b", "", `${count}`), make("span", "", group)))));
}

/** @type {(changes: Change[]) => void} */
function showChanges(changes) {
  select("#changes").hidden = false;
  if (earlier) select("#changes h2").textContent = `Since the run of ${date(earlier)}`;
  const cut = changes.length > MOST_CHANGES ? ` The first ${MOST_CHANGES} are here, and all are in report.json.` : "";
  select("#changes p").textContent = changes.length ? `Changed: ${changes.length}.${cut}` : "No verdict has changed.";
  select("#changes table").hidden = !changes.length;
  for (const { name, file, before, after } of changes.slice(0, MOST_CHANGES)) {
    const sides = [before, after].map(side => make("td", side?.split(" ")[0] ?? "", side ?? "absent"));
    select("#changes tbody").append(make("tr", "", make("td", "", name), make("td", "", file), ...sides));
  }
}

showTotals();
showGroups("#causes", "refuted");
showGroups("#constructs", "unsupported");
if (changes) showChanges(changes);
select("#files").append(...[...new Set(rows.map(row => row.file))].slice(0, MOST_SUGGESTED_FILES).map(file => new Option(file)));
for (const key of ["search", "file", "order"]) {
  select(`#${key}`).oninput = () => {
    remember(key, select(`#${key}`).value, false);
    show();
  };
}
select("#more").onclick = () => showMore()?.querySelector("summary")?.focus();
addEventListener("popstate", followAddress);
followAddress();
