// Dates, shares and charts. Periods are in UTC.

const NUMBERED = 16; // a chart with more bars has no room for a number on each
const DATES = {
  hour: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  day: { month: "short", day: "numeric" },
  week: { month: "short", day: "numeric" },
  month: { month: "short", year: "numeric" },
};
const formats = {};

function dated(text, period, withYear) {
  const date = new Date(/T[\d:]+$/.test(text) ? `${text}Z` : text);
  const options = { ...DATES[period], timeZone: "UTC", ...(withYear && { year: "numeric" }) };
  return isNaN(date) ? text : (formats[period + withYear] ??= new Intl.DateTimeFormat("en-GB", options)).format(date);
}

function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  return share && share < 0.1 ? "<0.1%" : `${share.toFixed(share && share < 10 ? 1 : 0)}%`;
}

/** An element whose style reads its length, from 0 to 1, from `--share`. */
function sized(className, share, ...children) {
  const node = element("span", { className }, ...children);
  node.style.setProperty("--share", share);
  return node;
}

function sparkline(node) {
  if (job.periods.length < 2) return null;
  const top = Math.max(...node.counts, 1);
  const d = node.counts.map((count, at) => `M${at + 0.5} 1V${(0.96 * (1 - count / top)).toFixed(2)}`).join("");
  const box = { viewBox: `0 0 ${node.counts.length} 1`, preserveAspectRatio: "none" };
  return shape("svg", { ...box, class: "spark", "aria-hidden": "true" }, shape("path", { d }));
}

/** Returns round numbers from 0 up to at least `most`, in at most four steps. */
function ticksFor(most) {
  const power = 10 ** Math.max(Math.floor(Math.log10(most / 4)), 0);
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => 4 * each >= most);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

/** A new topic has no past to go by. */
const expectedOf = (node) => (node.trend === "new" ? [] : (node.baseline ?? []));

function chart(node) {
  const { periods, period } = job;
  const expected = expectedOf(node);
  const ticks = ticksFor(Math.max(...node.counts, ...expected, 1));
  const top = ticks.at(-1);
  const every = Math.ceil(periods.length / 5);
  const bars = node.counts.map((count, at) => {
    const isNews = node.trend && node.since && periods[at] >= node.since;
    return element(
      "span",
      { className: isNews ? "period news" : "period", title: `${dated(periods[at], period, true)}: ${number(count)}` },
      sized("bar", count / top, periods.length <= NUMBERED && element("b", {}, number(count))),
      at in expected && sized("expected", expected[at] / top),
      (periods.length - 1 - at) % every === 0 && element("small", {}, dated(periods[at], period).replace(/, | (?=\d{4})/, "\n")),
    );
  });
  const ariaLabel = `Documents by ${period}, from ${dated(periods[0], period, true)}: ${node.counts.join(", ")}`;
  const lines = ticks.map((tick) => sized("tick", tick / top, element("small", {}, number(tick))));
  return element("div", { className: "chart", role: "img", ariaLabel }, ...lines, ...bars);
}

function table(headings, rows) {
  const cells = ([name, ...rest]) => [element("th", { scope: "row" }, name), ...rest.map((cell) => element("td", {}, cell))];
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)))),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row)))),
  );
}

function chartNumbers(node) {
  const expected = expectedOf(node).length ? ["Expected"] : [];
  const rows = job.periods.map((start, at) => [
    dated(start, job.period, true),
    number(node.counts[at]),
    percent(node.counts[at], job.totals[at]),
    ...expected.map(() => number(Math.round(node.baseline[at]))),
  ]);
  const numbers = table(["From", "Documents", "Share of all", ...expected], rows.reverse());
  return element("details", { className: "numbers" }, element("summary", {}, "As a table"), numbers);
}
