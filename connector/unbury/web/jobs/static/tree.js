// The subjects, topics and sub-topics, and the search among them.

const opened = new Map(); // by ID, where the reader has opened or closed a node
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const addressOf = (node, more) => `#${new URLSearchParams({ topic: node.id, ...more })}`;
const link = (node) => element("a", { href: addressOf(node), dir: "auto" }, node.label);
const shownLinks = () => [...byId("tree").querySelectorAll("a")].filter((each) => each.offsetParent);

function badge(node) {
  return node.trend && element("span", { className: `badge ${node.trend}` }, node.trend === "new" ? "new" : `rising ${node.lift.toFixed(1)}×`);
}

function setOpen(node, isOpen) {
  node.item.classList.toggle("closed", !isOpen);
  node.item.querySelector(":scope > div > button")?.setAttribute("aria-expanded", isOpen);
}

function toggle(node, isOpen) {
  opened.set(node.id, isOpen);
  setOpen(node, isOpen);
}

function treeItem(node) {
  const parts = node === root ? [] : node.children;
  const name = element("span", { className: "name" }, element("bdi", {}, node.label), " ", badge(node));
  const size = element("span", { className: "size" }, number(node.size));
  const opener = parts.length && button("opener", () => toggle(node, node.item.matches(".closed")));
  if (opener) Object.assign(opener, { tabIndex: -1, ariaLabel: `Parts of ${node.label}` });
  node.link = element("a", { href: addressOf(node), tabIndex: -1, node }, name, sparkline(node), size);
  const row = element("div", { className: node.trend ? "news" : "" }, opener, node.link);
  return (node.item = element("li", { className: node.kind }, row, parts.length && element("ul", {}, ...parts.map(treeItem))));
}

/** Shows the nodes whose name or keywords have every word of the search, and those above them. */
function filterTree() {
  const words = folded(byId("find").value).split(/\s+/).filter(Boolean);
  let found = 0;
  const visit = (node) => {
    const text = folded([node.id, node.label, node.broader ?? "", ...(node.keywords ?? [])].join(" "));
    const matches = words.every((word) => text.includes(word));
    const within = node.children.map(visit).some(Boolean);
    found += matches;
    node.item.hidden = !matches && !within;
    node.item.classList.toggle("beside", !matches);
    setOpen(node, words.length > 0 || (opened.get(node.id) ?? node.kind === "subject"));
    return !node.item.hidden;
  };
  root.children.forEach(visit);
  root.item.hidden = words.length > 0;
  byId("found").textContent = words.length ? (found ? `${number(found)} found` : "No topic has these words.") : "";
  enterAt(shownLinks().find((each) => each.ariaCurrent) ?? shownLinks()[0]);
}

/** The tree is one stop for Tab, and the arrow keys move within it. */
function enterAt(chosen) {
  for (const node of nodes.values()) node.link.tabIndex = node.link === chosen ? 0 : -1;
  return chosen;
}

function markInTree(chosen) {
  for (const node of nodes.values()) node.link.ariaCurrent = node === chosen ? "page" : null;
  for (let above = chosen.parent; above?.parent; above = above.parent) toggle(above, true);
  if (chosen.link.offsetParent) enterAt(chosen.link).scrollIntoView({ block: "nearest" });
}

function drawTree() {
  byId("topics").hidden = byId("jump").hidden = false;
  byId("tree").replaceChildren(...[root, ...root.children].map(treeItem));
  filterTree();
}

byId("find").oninput = filterTree;
// On a narrow screen the tree comes after the view.
byId("jump").onclick = () => {
  byId("topics").scrollIntoView();
  shownLinks()[0]?.focus({ preventScroll: true });
};
byId("topics").onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const { node } = event.target;
  const links = shownLinks();
  const at = links.indexOf(event.target);
  const canClose = node?.children.length && node !== root && !node.item.matches(".closed");
  const moves = {
    ArrowDown: () => links[at + 1],
    ...(node ? {
      ArrowUp: () => links[at - 1] ?? byId("find").focus(),
      ArrowRight: () => toggle(node, true),
      ArrowLeft: () => (canClose ? toggle(node, false) : node.parent?.link),
      Home: () => links[0],
      End: () => links.at(-1),
    } : { Enter: () => links.find((each) => !each.node.item.matches(".beside"))?.click() }),
  };
  if (!moves[event.key]) return;
  event.preventDefault();
  const next = moves[event.key]();
  if (next?.offsetParent) enterAt(next).focus();
};
