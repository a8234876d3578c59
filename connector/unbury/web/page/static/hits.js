// The hits of the chosen topic, and why they belong together.

const PAGE = 50;

function extent({ ranks }) {
  const [first, last] = [ranks[0], ranks.at(-1)];
  const span = first === last ? `rank ${first}` : `ranks ${first} to ${number(last)}`;
  return `${counted(ranks.length, "hit")}, ${span}`;
}

/** Text nodes, with the topic's shared phrases marked. */
function marked(text, group) {
  const phrases = Object.keys(group?.explanation?.phrases ?? {});
  if (!phrases.length) return [text];
  const choices = phrases
    .sort((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const letter = "\\p{sc=Latin}"; // other scripts may not part their words
  const pattern = new RegExp(`(?<!${letter})((?:${choices.join("|")})(?:e?s)?)(?!${letter})`, "iu");
  return text.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

function button(className, onclick, ...children) {
  return element("button", { type: "button", className, onclick, dir: "auto" }, ...children);
}

function drawWhy(group, view) {
  const why = paint(byId("why"), group ?? { tone: "plain" });
  if (!group) return why.replaceChildren(element("h2", {}, "All hits, in rank order"));
  const chip = (text, count) =>
    element("bdi", { className: "chip" }, text, count && element("span", { className: "count" }, count));
  const jump = (rank) => button("chip", () => choose(group, view, rank), `#${rank}`);
  const { phrases = {}, wordnet = [] } = group.explanation ?? {};
  const facts = {
    "Shared phrases": Object.entries(phrases).map(([phrase, count]) => chip(phrase, number(count))),
    Synonyms: (group.synonyms ?? []).map((word) => chip(word)),
    "Broader term": group.broader ? [chip(group.broader)] : [],
    "WordNet links": wordnet.map((link) => chip(link)),
    "Core hits": (group.core_ranks ?? []).slice(0, 12).map(jump),
  };
  const rows = Object.entries(facts)
    .filter(([, items]) => items.length)
    .flatMap(([name, items]) => [element("dt", {}, name), element("dd", {}, ...items)]);
  const low = group.ranks.filter((rank) => rank > view.buried_after).length;
  const share = low === group.ranks.length ? "All" : `Of these, ${number(low)}`;
  const note = group.note ?? (low ? `${share} ranked below the top ${view.buried_after}.` : "");
  why.replaceChildren(
    button("", () => showAll(view), "All hits"),
    element("h2", { dir: "auto" }, group.parent && `${group.parent.label} › `, group.label),
    element("p", {}, `${extent(group)}. ${note}`),
    element("dl", {}, ...rows),
  );
}

function drawLikeness({ like_rank, words }, view) {
  const like = button("", () => choose(null, view, like_rank), `Like #${like_rank}`);
  like.title = view.hits[like_rank - 1].title;
  const shared = words.length ? `both say ${words.join(", ")}` : like.title;
  return element("p", { className: "like" }, like, " · ", element("bdi", {}, shared));
}

function drawHit(rank, view) {
  const hit = view.hits[rank - 1];
  const buried = view.buriedAt.get(rank);
  const topics = view.topicsOf[rank]
    .filter((topic) => topic !== view.chosen && topic !== view.chosen?.parent)
    .filter((topic) => !topic.parent || topic.parent === view.chosen)
    .map((topic) => paint(button("chip", () => choose(topic, view, rank), topic.label), topic));
  const source = element("bdi", { className: "source", title: hit.index }, hit.id);
  const body = element(
    "div",
    {},
    element("h3", { dir: "auto" }, ...marked(hit.title, view.chosen)),
    element("p", { className: "snippet", dir: "auto" }, ...marked(hit.snippet, view.chosen)),
    buried?.like_rank && drawLikeness(buried, view),
    element("p", { className: "tags" }, ...topics, source),
  );
  const item = element("li", { tabIndex: -1, value: rank, className: buried ? "buried" : "" });
  item.append(element("span", { className: "rank" }, String(rank)), body);
  item.onmouseenter = item.onfocus = () => pointAt(rank, view);
  item.onmouseleave = item.onblur = () => pointAt(undefined, view);
  return item;
}

/** Lists the hits of a group, or all hits for null, and goes to the one at `rank` if given. */
function choose(group, view, rank) {
  view.chosen = group;
  for (const other of view.groups) other.row.ariaSelected = String(other === group);
  if (group) expand(group.parent ?? group, true);
  drawWhy(group, view);

  const ranks = group ? (group.order ?? group.ranks) : view.hits.map((_, index) => index + 1);
  const list = paint(byId("hits"), group ?? { tone: "plain" });
  const extend = (count) => {
    const from = list.children.length;
    for (const next of ranks.slice(from, from + count)) list.append(drawHit(next, view));
    byId("more").hidden = list.children.length === ranks.length;
    return list.children[from];
  };
  list.replaceChildren();
  extend(ranks.indexOf(rank) + 1 + PAGE);
  byId("more").onclick = () => extend(PAGE).focus();
  byId("reading").scrollTop = 0;
  list.children[ranks.indexOf(rank)]?.focus();
}

function showAll(view) {
  const group = view.chosen;
  choose(null, view);
  if (group) moveTo(group.row.hidden ? group.parent : group, view);
}
