// The list of jobs, a job's overview and a topic's view. The address says which one is shown.

const MOST_CARDS = 6;
const heading = (...children) => element("h1", { tabIndex: -1 }, ...children);
const asOf = (time) => (time ? `${dated(time, "hour", true)} UTC` : "never");

function current() {
  const asked = new URLSearchParams(location.hash.slice(1));
  return { id: asked.get("topic") ?? "", rest: asked.has("rest") };
}

/** What is in none of a node's parts can be listed only where the members are known exactly. */
function restLink(node, text) {
  return job.whole && !job.tagged ? text : element("a", { href: addressOf(node, { rest: 1 }) }, text);
}

function figures() {
  const count = (kind) => below(root).filter((node) => node.kind === kind).length;
  const figure = (value, name, detail) =>
    element("div", {}, element("dt", {}, name, detail && ` · ${detail}`), element("dd", {}, number(value)));
  const part = (value, name) => figure(value, name, percent(value, job.documents));
  const levels = ["subject", "topic", "sub-topic"].filter((kind) => count(kind)).map((kind) => counted(count(kind), kind));
  return element(
    "dl",
    {},
    figure(job.documents, "documents"),
    part(job.documents - job.unplaced - job.hidden_documents, "in a topic"),
    job.whole && part(sum(job.topics.map((topic) => topic.rest)), "in no sub-topic"),
    part(job.unplaced, job.unplaced ? restLink(root, "in no topic") : "in no topic"),
    job.whole && part(job.hidden_documents, "hidden"),
    element("div", { className: "levels" }, element("dt", {}, levels.join(", ") || "This job has no topics.")),
  );
}

/** A sub-topic gets no card for a trend that its topic shares. */
function newsPanel() {
  const excess = (node) => node.recent - (node.expected ?? 0);
  const news = below(root).filter((node) => node.trend && node.trend !== node.parent.trend);
  news.sort((a, b) => excess(b) - excess(a));
  if (!news.length) return job.periods.length > 1 && panel("news", "New and rising", note("No topic is new or rising."));
  const cards = news.slice(0, MOST_CARDS).map((node) => element(
    "article",
    {},
    element("h3", {}, link(node), " ", badge(node)),
    note(trendInWords(node), node.kind === "sub-topic" && element("bdi", {}, ` In ${node.parent.label}.`)),
    job.periods.length && chart(node),
    examples(node),
  ));
  const others = news.slice(MOST_CARDS).map((node) => element("li", {}, link(node), " ", badge(node)));
  return panel("news", "New and rising", element("div", { className: "cards" }, ...cards), element("ul", { className: "chips" }, ...others));
}

function hiddenPanel() {
  const items = Object.entries(job.hidden).map(([topic, label]) => {
    const show = () => correctAtOnce({ action: "show", topic }, `Showing “${label}” again.`, topic);
    return element("li", {}, element("bdi", {}, label), " ", job.can_edit && button("plain", show, "Show again"));
  });
  const help = "A hidden topic's documents get no tag. Those of a hidden sub-topic stay in its topic.";
  return items.length && panel("hidden", "Hidden", note(help), element("ul", { className: "chips" }, ...items));
}

function partsPanel(node) {
  const most = Math.max(node.rest ?? 0, ...node.children.map((child) => child.size));
  const row = (name, size) => [name, element("span", { className: "meter" }, sized("part", size / most)), number(size), percent(size, node.size)];
  const rows = node.children.map((child) => row(element("span", {}, link(child), " ", badge(child)), child.size));
  if (node.rest) rows.push(row(element("i", {}, restLink(node, "In no sub-topic")), node.rest));
  return rows.length && panel("parts", node.kind === "subject" ? "Topics" : "Sub-topics", table(["Name", "", "Count", "Share"], rows));
}

function trail(node) {
  return node ? [...trail(node.parent), link(node), " › "] : [];
}

function overviewOf() {
  return [heading("Topics of ", element("bdi", {}, job.job)), figures(), newsPanel(), trendPanel(root), breakdownPanel(root), hiddenPanel()];
}

function restOf(node) {
  const withHidden = node === root && job.hidden_documents && ` The list also has the ${number(job.hidden_documents)} of hidden topics.`;
  return [
    element("p", { className: "trail" }, ...trail(node)),
    heading(node === root ? "In no topic" : "In no sub-topic"),
    note(`${counted(node.rest ?? 0, "document")}.`, withHidden),
    documentsPanel(node, true),
  ];
}

function topicOf(node) {
  const facts = [node.kind, `${counted(node.size, "document")}, ${percent(node.size, job.documents)} of all`, node.pinned && "named by you"];
  return [
    element("p", { className: "trail" }, ...trail(node.parent)),
    editButtons(node),
    heading(element("bdi", {}, node.label), node.broader && element("small", {}, ` (${node.broader})`), " ", badge(node)),
    node.description && element("p", { className: "description", dir: "auto" }, node.description),
    element("p", { className: "summary" }, `${facts.filter(Boolean).join(" · ")} · `, element("code", {}, node.id)),
    element("ul", { className: "chips words", ariaLabel: "Keywords" }, ...(node.keywords ?? []).map((word) => element("li", { dir: "auto" }, word))),
    trendPanel(node),
    element("div", { className: "pair" }, documentsPanel(node), element("div", {}, breakdownPanel(node), partsPanel(node))),
  ];
}

function drawView(takeFocus) {
  const { id, rest } = current();
  const node = nodes.get(id) ?? root;
  say(nodes.has(id) ? "" : "That topic is gone: it was merged, split or hidden, or has no documents left.");
  document.title = `${node === root ? "Topics" : node.label} · ${job.job} · unbury`;
  document.body.className = node === root && !rest ? "overview" : "topic";
  const content = rest && nodes.has(id) ? restOf(node) : node === root ? overviewOf() : topicOf(node);
  byId("main").replaceChildren(...content.filter(Boolean));
  markInTree(node);
  scrollTo(0, 0);
  if (takeFocus) byId("main").querySelector("h1").focus({ preventScroll: true });
}

function drawJob(takeFocus) {
  const query = job.query === "*" ? "" : ` · query ${job.query.slice(0, 200)}`;
  byId("about").replaceChildren(element("bdi", {}, `Index ${job.index}${query}`), ` · last run ${asOf(job.updated)}`);
  Object.assign(byId("undo"), { hidden: !job.can_edit, disabled: !job.undo });
  drawTree();
  drawView(takeFocus);
}

function onKey(event) {
  if (byId("ask").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const node = nodes.get(current().id) ?? root;
  if (event.key === "/" && event.target !== byId("find")) {
    event.preventDefault();
    byId("find").focus();
    byId("find").select();
  } else if (event.key === "Escape" && !byId("topics").contains(event.target)) {
    (node.link.offsetParent ? node.link : byId("find")).focus();
  }
}

async function jobList() {
  const { jobs } = await fetchJson("_unbury/jobs");
  const rows = jobs.map((each) => [
    element("a", { href: `?${new URLSearchParams({ job: each.job })}`, dir: "auto" }, each.job),
    element("bdi", {}, `${each.index}: ${each.query.slice(0, 100)}`),
    number(each.last_hits),
    asOf(each.last_success),
  ]);
  const empty = note("No job has run yet. Start one with ", element("code", {}, "unbury run INDEX '*' --all --tag-documents"));
  return [heading("Jobs"), element("section", { id: "jobs" }, rows.length ? table(["Job", "Index and query", "Documents", "Last run"], rows) : empty)];
}

byId("pages").hidden = Boolean(saved);
if (saved || jobName) {
  loadJob().then(() => {
    drawJob();
    addEventListener("hashchange", () => drawView(true));
    addEventListener("keydown", onKey);
  }, (error) => say(error.message, true));
} else {
  fill(byId("main"), jobList);
}
