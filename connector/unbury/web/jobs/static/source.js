// Where the data comes from: the server, or the file itself in a saved report.

const PAGE = 10;
const saved = JSON.parse(byId("data").textContent);
const jobName = new URLSearchParams(location.search).get("job");
const remembered = new Map();

let job; // what view.py sent
let root; // the whole job, as a node above the subjects
let nodes; // the subjects, topics and sub-topics by ID

function ask(route, params, options) {
  return fetchJson(`_unbury/job${route}?${new URLSearchParams({ job: jobName, ...params })}`, options);
}

/** Asks once for what every topic shares. A failure is not remembered. */
function askOnce(route, params) {
  const key = JSON.stringify([route, params]);
  if (!remembered.has(key)) {
    remembered.set(key, ask(route, params));
    remembered.get(key).catch(() => remembered.delete(key));
  }
  return remembered.get(key);
}

const fieldNames = async () => (saved ? Object.keys(saved.by) : (await askOnce("/fields")).fields);
const countsBy = async (field) => (saved ? saved.by[field] : askOnce("/by", { field }));

/** With `rest`, only the documents that are in none of the node's parts. */
async function documentsOf(node, start, rest) {
  if (!saved) return ask("/documents", { topic: node.id, start, ...(rest && { rest }) });
  const page = saved.documents[node.id + (rest ? "/rest" : "")];
  if (!page) throw new Error("The documents could not be read when this report was saved.");
  return { ...page, documents: page.documents.slice(start, start + PAGE) };
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const bySize = (a, b) => b.size - a.size;
const below = (node) => node.children.flatMap((child) => [child, ...below(child)]);

function adopt(parent, children) {
  parent.children = [...children].sort(bySize);
  for (const child of children) child.parent = parent;
  return parent;
}

async function loadJob() {
  remembered.clear();
  job = saved ? saved.job : await ask("");
  for (const topic of job.topics) {
    for (const child of topic.children) child.kind = "sub-topic";
    adopt(Object.assign(topic, { kind: "topic" }), topic.children);
    // The sub-topics of a result list may overlap, so what they leave is not known.
    topic.rest = job.whole && topic.children.length ? topic.size - sum(topic.children.map((child) => child.size)) : 0;
  }
  const subjects = job.subjects.length < 2 ? [] : job.subjects.map((subject) => {
    const topics = job.topics.filter((topic) => topic.subject === subject.id);
    const counts = job.periods.map((_, at) => sum(topics.map((topic) => topic.counts[at])));
    return adopt({ ...subject, kind: "subject", counts }, topics);
  });
  root = { id: "", kind: "job", label: "Overview", size: job.documents, counts: job.totals, rest: job.unplaced };
  adopt(root, [...subjects, ...job.topics.filter((topic) => !topic.parent)]);
  nodes = new Map([root, ...below(root)].map((node) => [node.id, node]));
}
