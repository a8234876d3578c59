// The hits of the chosen topic, and why they belong together.

const PAGE = 50;
const FURTHER = "The topic's members end here. The matches below have its words, and may be on other subjects.";

function extent({ ranks }) {
  const [first, last] = [ranks[0], ranks.at(-1)];
  const span = first === last ? `rank ${first}` : `ranks ${first} to ${number(last)}`;
  return `${counted(ranks.length, "hit")}, ${span}`;
}

const phrasesOf = (group) => Object.keys(group?.explanation?.phrases ?? {});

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
  const like = button("", () => visit(view, view.chosen, { pair: { rank, like_rank } }), `Like #${like_rank}`);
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
    .filter((topic) => [undefined, view.chosen, view.smallGroup].includes(topic.parent))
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

/** Fetches the next documents that a topic's filter selects, leaving out the hits already listed. */
function furtherHits(topic, hits, view) {
  const listed = Object.create(null);
  for (const { index, id } of hits) (listed[index] ??= []).push(id);
  const phrases = [topic.label, ...phrasesOf(topic)];
  return view.fetchFurther({ filter: topic.filter, listed, phrases, language: view.language });
}

/** Lists a group's members, and then the further matches of its filter, a page for each "Show more". */
function drawList(group, view, rank) {
  const ranks = group ? (group.order ?? group.ranks) : view.hits.map((_, index) => index + 1);
  const list = paint(element("ol", { id: "hits" }), group ?? { tone: "plain" });
  const [more, note, listed] = [byId("more"), byId("more-note"), []];
  const total = ranks.length + (view.fetchFurther ? beyond(group) : 0);
  const rankOf = (hit) => view.hits.findIndex(({ index, id }) => id === hit.id && index === hit.index) + 1;
  const members = (count) => {
    const hits = ranks.slice(listed.length, listed.length + count).map((next) => view.hits[next - 1]);
    return { hits, left: total - listed.length - hits.length };
  };
  const say = (text) => Object.assign(note, { hidden: !text, textContent: text });
  const extend = ({ hits, left }) => {
    const items = hits.map((hit, at) => drawHit(hit, ranks[listed.length + at] ?? (rankOf(hit) || undefined), view));
    if (listed.length === ranks.length && hits.length) list.append(element("li", { className: "further" }, FURTHER));
    list.append(...items);
    listed.push(...hits);
    const full = left > 0 && listed.length >= Math.max(ranks.length, view.most_listed);
    say(full ? `The list ends after ${number(listed.length)} hits. Add words to narrow the search.` : "");
    Object.assign(more, { hidden: full || left <= 0, ariaDisabled: null, textContent: `Show more (${number(left)} left)` });
    return items[0] ?? list.lastChild;
  };
  more.onclick = async () => {
    if (more.ariaDisabled) return;
    more.ariaDisabled = "true"; // `disabled` would drop the focus
    try {
      const next = listed.length < ranks.length ? members(PAGE) : await furtherHits(group, listed, view);
      if (list.isConnected) extend(next).focus(); // unless another topic was chosen meanwhile
    } catch (error) {
      if (!list.isConnected) return;
      more.ariaDisabled = null;
      say(error.message);
    }
  };
  byId("hits").replaceWith(list);
  extend(members(ranks.indexOf(rank) + 1 + PAGE));
  byId("reading").scrollTop = 0;
  list.children[ranks.indexOf(rank)]?.focus();
}

/** Lists the hits of a group, or all hits for null, and goes to the one at `rank` if given. */
function choose(group, view, rank) {
  view.chosen = group;
  for (const other of view.groups) other.row.ariaSelected = String(other === group);
  if (group) expand(group.parent ?? group, true);
  drawWhy(group, view);
  drawList(group, view, rank);
}

function showAll(view) {
  const group = view.chosen;
  visit(view, null);
  if (group) moveTo(group.row.hidden ? group.parent : group, view);
}
