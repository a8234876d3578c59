// The parts of a topic's view: its trend, its breakdown by a field, and its documents.

const MOST_VALUES = 12;
const note = (...children) => element("p", { className: "note" }, ...children);
const panel = (id, title, ...children) => element("section", { id }, element("h2", {}, title), ...children);
let chosenField; // it stays chosen from topic to topic
let reading = {}; // the address and the page of documents, which a correction does not change

/** Fills `place` with what `make` gives, or with its error. A later call overrules an earlier one. */
async function fill(place, make) {
  const turn = (place.turn = Symbol());
  place.ariaBusy = "true";
  const content = await make().catch((error) => [element("p", { className: "error", role: "alert" }, error.message)]);
  if (place.turn !== turn) return;
  place.replaceChildren(...content.filter(Boolean));
  place.ariaBusy = null;
}

function trendInWords(node) {
  if (node.recent == null) return "";
  const when = node.since ? `since ${dated(node.since, job.period)}` : "in the last run";
  const usual = node.trend === "new" ? "" : `, against about ${number(Math.round(node.expected))} expected`;
  return `${counted(node.recent, "document")} ${when}${usual}.`;
}

function trendPanel(node) {
  if (!job.periods.length) {
    const advice = job.whole && node === root && "Run the job with --time-field to see trends by date.";
    return (advice || trendInWords(node)) && panel("trend", "Trend", note(advice, trendInWords(node)));
  }
  const key = expectedOf(node).length && element("span", { className: "key" }, "expected from its own past");
  const [first, last] = [0, -1].map((at) => dated(job.periods.at(at), job.period === "month" ? "month" : "day", true));
  const outside = node.size - sum(node.counts);
  const uncharted = outside > 0 && note(`Not in the chart: ${counted(outside, "document")} with no date, or with one outside it.`);
  return panel("trend", `Documents by ${job.period}, ${first} to ${last}`, note(trendInWords(node), key), chart(node), uncharted, chartNumbers(node));
}

/** Numbers and their ranges keep their order. Other values go by how common they are. */
function valuesOf({ by, over = {} }) {
  const values = Object.keys(by).sort((a, b) => by[b] - by[a]);
  const low = (value) => (value.startsWith("*") ? -Infinity : parseFloat(value));
  const shown = values.filter((value, place) => place < MOST_VALUES || Object.hasOwn(over, value));
  return values.every((value) => /^[-+*\d.E]+$/.test(value)) ? shown.sort((a, b) => low(a) - low(b)) : shown;
}

const fieldLabel = (field) => field.replace(/\.keyword$/, "");
const times = (own, value) =>
  Object.hasOwn(own.over, value) && element("span", { className: "badge" }, `${own.over[value].toFixed(1)}×`);

function ownValues(own, all, field) {
  const rows = valuesOf(own).map((value) => {
    const [share, usual] = [own.by[value] / own.size, all.by[value] / all.size];
    const meter = element("span", { className: "meter" }, sized("part", share), sized("usual", usual));
    const name = element("span", {}, element("bdi", {}, value), " ", times(own, value));
    return [name, meter, number(own.by[value]), percent(share, 1), percent(usual, 1)];
  });
  return table([fieldLabel(field), "", "Count", "Here", "Overall"], rows);
}

/** For each value, the topics that have the most documents of it beyond their share. */
function overRepresented(all, field) {
  const rows = valuesOf(all).map((value) => {
    const excess = ({ by, over }) => by[value] * (1 - 1 / over[value]);
    const topics = job.topics.filter((topic) => all.topics[topic.id] && Object.hasOwn(all.topics[topic.id].over, value));
    topics.sort((a, b) => excess(all.topics[b.id]) - excess(all.topics[a.id]));
    const items = topics.slice(0, 5).map((topic) => element("li", {}, link(topic), " ", times(all.topics[topic.id], value)));
    return [element("bdi", {}, value), number(all.by[value]), items.length ? element("ul", { className: "chips" }, ...items) : note("None stands out")];
  });
  return table([fieldLabel(field), "Count", "Topics that have it more often than the rest"], rows);
}

function breakdownPanel(node) {
  if (!job.tagged) return panel("by", "By field", note("Run the job with --tag-documents to compare its topics by a field."));
  const [menu, place] = [element("select", { ariaLabel: "Field", hidden: true }), element("div", {}, note("Counting…"))];
  const draw = () => fill(place, async () => {
    const fields = await fieldNames();
    if (!fields.length) return [note(saved ? "This report has none. Save it with --by FIELD." : "The index has no keyword or number field.")];
    if (!menu.length) menu.append(...fields.map((field) => new Option(fieldLabel(field), field, false, field === chosenField)));
    menu.hidden = false;
    const [field, all] = [menu.value, await countsBy(menu.value)];
    const own = node === root ? all : all.topics[node.id];
    if (!own || !Object.keys(own.by).length) return [note("None of these documents has a value.")];
    const left = Object.keys(own.by).length - valuesOf(own).length;
    return [node === root ? overRepresented(all, field) : ownValues(own, all, field), left && note(`And ${counted(left, "rarer value")}.`)];
  });
  menu.onchange = () => {
    chosenField = menu.value;
    draw();
  };
  draw();
  return panel("by", "By field", menu, place);
}

function documentItem(each, words, canChoose) {
  const text = element("p", { dir: "auto" }, ...marked(each.passage, words), !each.passage && element("i", {}, "No text"));
  const whole = each.text && button("plain", () => {
    const isOpen = text.classList.toggle("whole");
    text.replaceChildren(...marked(isOpen ? each.text : each.passage, words));
    whole.textContent = isOpen ? "Less" : "More";
  }, "More");
  const facts = element(
    "p",
    { className: "facts" },
    canChoose && element("input", { type: "checkbox", ariaLabel: `Choose ${each.id}`, chosen: each }),
    each.date && element("time", { dateTime: each.date }, dated(each.date, "hour", true)),
    each.title && element("bdi", { className: "title" }, ...marked(each.title, words)),
    element("bdi", { className: "id", title: each.index }, each.id),
    whole,
  );
  return element("li", {}, facts, text);
}

/** Of the latest documents, those that have the most of the topic's words. */
function examples(node) {
  const place = element("ol", { className: "documents" });
  fill(place, async () => {
    const { documents, words } = await documentsOf(node, 0);
    const fit = (each) => Math.min(marked(each.passage, words).length, 5);
    const distinct = documents.filter((each) => each === documents.find((other) => other.passage === each.passage));
    const best = distinct.sort((a, b) => fit(b) - fit(a)).slice(0, 3);
    return documents.filter((each) => best.includes(each)).map((each) => documentItem({ ...each, text: "" }, words));
  });
  return place;
}

function documentsPanel(node, rest) {
  const place = element("div", { tabIndex: -1 }, note("Reading…"));
  const canMove = job.can_edit && job.whole;
  const toTop = () => {
    place.parentNode.scrollIntoView();
    place.focus({ preventScroll: true });
  };
  const turnTo = (start) => fill(place, async () => {
    reading = { address: location.hash, start };
    const { documents, words, total, reachable } = await documentsOf(node, start, rest);
    if (!documents.length && start) return void turnTo(start - PAGE); // they were moved meanwhile
    if (!documents.length) return [note("The index has none of them now. After a correction, the next run brings them here.")];
    const end = start + documents.length;
    const step = (label, to, disabled) => Object.assign(button("", () => turnTo(to).then(toTop), label), { disabled });
    const list = element("ol", { className: "documents" }, ...documents.map((each) => documentItem(each, words, canMove)));
    const isDated = documents.some((each) => each.date);
    return [
      canMove && button("move", () => moveDocuments(node, list), "Move chosen…"),
      job.whole && !job.tagged && note("This job tags nothing, so these were found by the topic's words. Some may belong elsewhere."),
      list,
      element(
        "p",
        { className: "paging" },
        element("span", { role: "status" }, `${number(start + 1)}–${number(end)} of ${number(total)}`, isDated && ", latest first"),
        element("span", { className: "actions" }, step("Previous", start - PAGE, !start), step("Next", end, end >= Math.min(total, reachable))),
      ),
      end >= reachable && end < total && note(`${saved ? "This report holds" : "The page lists"} only the first ${number(reachable)}.`),
    ];
  });
  turnTo(reading.address === location.hash ? reading.start : 0);
  return panel("documents", "Documents", place);
}
