// The hits of the chosen topic, and why they belong together.

const PAGE = 50;

function extent({ ranks }) {
  const [first, last] = [ranks[0], ranks.at(-1)];
  const span = first === last ? `rank ${first}` : `ranks ${first} to ${number(last)}`;
  return `${counted(ranks.length, "hit")}, ${span}`;
}

const phrasesOf = (group) => Object.keys(group?.explanation?.phrases ?? {});

/** Returns text nodes, with these phrases marked. */
function marked(text, phrases) {
  if (!phrases.length) return [text];
  const choices = [...phrases]
    .sort((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]"; // other scripts may not put spaces between words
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
  const jump = (rank) => button("chip", () => visit(view, group, { rank }), `#${rank}`);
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
  const further = beyond(group) && ` Its words find ${number(beyond(group))} more among all the matches.`;
  why.replaceChildren(
    button("", () => showAll(view), "All hits"),
    element("h2", { dir: "auto" }, group.parent && `${group.parent.label} › `, group.label),
    element("p", {}, `${extent(group)}. ${note}`, further),
    element("dl", {}, ...rows),
  );
}

function drawLikeness({ rank, like_rank, words }, view) {
  const like = button("", () => visit(view, view.chosen, { pair: rank }), `Like #${like_rank}`);
  like.title = `Read it beside: ${nameOf(view.hits[like_rank - 1])}`;
  like.ariaHasPopup = "dialog";
  const shared = words.length ? `both say ${words.join(", ")}` : nameOf(view.hits[like_rank - 1]);
  return element("p", { className: "like" }, like, " · ", element("bdi", {}, shared));
}

/** A hit from beyond the clustered ones has no rank. */
function drawHit(hit, rank, view) {
  const buried = view.buriedAt.get(rank);
  const topics = (view.topicsOf[rank] ?? [])
    .filter((topic) => topic !== view.chosen && topic !== view.chosen?.parent)
    .filter((topic) => !topic.parent || topic.parent === view.chosen)
    .map((topic) => paint(button("chip", () => visit(view, topic, { rank }), topic.label), topic));
  const source = element("bdi", { className: "source", title: hit.index }, hit.id);
  const shared = view.chosen === view.buriedGroup ? (buried.words ?? []) : phrasesOf(view.chosen);
  const words = [...view.words, ...(view.label_words[view.chosen?.id] ?? [])];
  const body = element(
    "div",
    {},
    hit.title && element("h3", { dir: "auto" }, ...marked(hit.title, shared)),
    element("p", { className: "snippet", dir: "auto" }, ...marked(hit.snippet, [...shared, ...words])),
    buried?.like_rank && drawLikeness(buried, view),
    element("p", { className: "tags" }, ...topics, source),
  );
  const item = element("li", { tabIndex: -1, className: buried ? "buried" : "" });
  item.append(element("span", { className: "rank" }, String(rank ?? "+")), body);
  item.onmouseenter = item.onfocus = () => pointAt(rank, view);
  item.onmouseleave = item.onblur = () => pointAt(undefined, view);
  return item;
}

/** Fetches the next documents that a topic's filter selects, after its members and `start` others. */
async function furtherHits(topic, start, view) {
  const members = topic.ranks.map((rank) => view.hits[rank - 1]).map(({ index, id }) => [index, id]);
  const hits = await view.fetchFurther({ filter: topic.filter, members, phrases: [topic.label, ...phrasesOf(topic)], start });
  const rankOf = (hit) => view.hits.findIndex(({ index, id }) => id === hit.id && index === hit.index) + 1;
  return hits.map((hit) => drawHit(hit, rankOf(hit) || undefined, view));
}

/** Lists the hits of a group, or all hits for null, and goes to the one at `rank` if given. */
function choose(group, view, rank) {
  view.chosen = group;
  for (const other of view.groups) other.row.ariaSelected = String(other === group);
  if (group) expand(group.parent ?? group, true);
  drawWhy(group, view);

  const ranks = group ? (group.order ?? group.ranks) : view.hits.map((_, index) => index + 1);
  const list = paint(element("ol", { id: "hits" }), group ?? { tone: "plain" });
  const [more, failure] = [byId("more"), byId("more-failed")];
  let total = ranks.length + (view.fetchFurther ? beyond(group) : 0);
  const members = (from, count) =>
    ranks.slice(from, from + count).map((next) => drawHit(view.hits[next - 1], next, view));
  const extend = (items, error) => {
    list.append(...items);
    const left = total - list.children.length;
    Object.assign(more, { hidden: left <= 0, disabled: false, textContent: `Show more (${number(left)} left)` });
    Object.assign(failure, { hidden: !error, textContent: error?.message ?? "" });
  };
  more.onclick = async () => {
    const from = list.children.length;
    more.disabled = true;
    try {
      const items = from < ranks.length ? members(from, PAGE) : await furtherHits(group, from - ranks.length, view);
      if (!list.isConnected) return; // another topic was chosen meanwhile
      if (!items.length) total = from;
      extend(items);
      items[0]?.focus();
    } catch (error) {
      if (list.isConnected) extend([], error);
    }
  };
  byId("hits").replaceWith(list);
  extend(members(0, ranks.indexOf(rank) + 1 + PAGE));
  byId("reading").scrollTop = 0;
  list.children[ranks.indexOf(rank)]?.focus();
}

function showAll(view) {
  const group = view.chosen;
  visit(view, null);
  if (group) moveTo(group.row.hidden ? group.parent : group, view);
}
