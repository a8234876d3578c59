// Turns the data from view.py into the page.

const HUES = [255, 150, 330, 70, 200, 295, 20, 120, 230, 355, 175, 95];
const SMALL = 3; // topics with at most this many hits share one row

function showNotice(title, text, role = "status") {
  window.onhashchange = null;
  byId("pair").close();
  byId("result").hidden = true;
  byId("summary").replaceChildren();
  Object.assign(byId("notice"), { hidden: false, role });
  byId("notice").replaceChildren(element("h2", {}, title), element("p", {}, text));
}

/** Moves the small topics under one closed row, if there are several and a larger topic remains. */
function foldSmall(topics, view) {
  const small = view.clusters.filter((topic) => topic.ranks.length <= SMALL && !topic.children.length);
  if (small.length < 2 || small.length === view.clusters.length) return topics;
  view.smallGroup = {
    id: "small",
    label: counted(small.length, "small topic"),
    tone: "plain",
    ranks: [...new Set(small.flatMap((topic) => topic.ranks))].sort((a, b) => a - b),
    children: small,
    note: `Each topic has at most ${SMALL} hits.`,
  };
  for (const topic of small) topic.parent = view.smallGroup;
  return [...topics.filter((topic) => !small.includes(topic)), view.smallGroup, ...small];
}

/** Adds what drawing needs: the rows of the map as `groups`, and look-ups by rank. */
function arrange(view) {
  const topics = view.clusters.flatMap((topic, position) => {
    const colour = { tone: "hued", hue: HUES[position % HUES.length] };
    for (const child of topic.children) Object.assign(child, colour, { parent: topic, children: [] });
    return [Object.assign(topic, colour), ...topic.children];
  });
  view.topicsOf = Array.from({ length: view.hits.length + 1 }, () => []);
  for (const topic of topics) for (const rank of topic.ranks) view.topicsOf[rank].push(topic);
  view.buriedAt = new Map(view.buried.map((hit) => [hit.rank, hit]));
  const order = [...view.buriedAt.keys()];
  view.buriedGroup = {
    id: "buried",
    label: "Buried hits",
    tone: "accent",
    ranks: [...order].sort((a, b) => a - b),
    order,
    note: "The most like the top hits come first.",
  };
  const others = {
    id: "none",
    label: "In no topic",
    tone: "plain",
    ranks: view.hits.map((_, index) => index + 1).filter((rank) => !view.topicsOf[rank].length),
    note: "They have too little in common with the other hits.",
  };
  view.groups = [view.buriedGroup, ...foldSmall(topics, view), others].filter((group) => group.ranks.length);
}

function drawSummary(view) {
  byId("summary").replaceChildren(
    element("strong", {}, view.clusters.length ? counted(view.clusters.length, "topic") : "No topics"),
    ` in ${counted(view.hits.length, "hit")}`,
    ...view.notes.map((note) => ` · ${note}`),
    ...view.warnings.map((warning) => element("span", { className: "warning" }, ` · ${warning}`)),
  );
}

function show(view) {
  if (!view.hits.length) {
    const causes = { "": "The list is empty.", "*": "The index holds no documents." };
    const known = Object.hasOwn(causes, view.query);
    showNotice("No hits", known ? causes[view.query] : `Nothing matches “${view.query}”. Try another search.`);
    return;
  }
  arrange(view);
  byId("notice").hidden = true;
  byId("result").hidden = false;
  drawSummary(view);
  drawMap(view);
  followAddress(view);
  window.onhashchange = () => followAddress(view);
  byId("result").onkeydown = (event) => {
    if (event.key === "Escape") showAll(view);
  };
}

const saved = JSON.parse(byId("data").textContent);
if (saved) show(saved);
