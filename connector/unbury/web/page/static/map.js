// The topics, each a strip along the rank axis.

const ARCS = 20; // buried hits drawn with an arc; more would hide each other
const beyond = (group) => (group?.count ? Math.max(group.count - group.ranks.length, 0) : 0);
const nameOf = (hit) => hit.title || hit.snippet || hit.id;

function paint(node, group) {
  node.classList.remove("plain", "accent", "hued");
  node.classList.add(group.tone);
  node.style.setProperty("--hue", group.hue ?? 0);
  return node;
}

/** Returns a rank's place on the axis, in percent. A square root keeps the first ranks apart and the last in sight. */
function place(rank, view) {
  return 2 + (98 * (Math.sqrt(rank) - 1)) / (Math.sqrt(Math.max(view.hits.length, 2)) - 1);
}

function drawAxis(view) {
  const last = view.hits.length;
  const ticks = [1];
  for (const rank of [5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4]) {
    const at = place(rank, view);
    if (at - place(ticks.at(-1), view) > 8 && at < 90) ticks.push(rank);
  }
  if (last > 1) ticks.push(last);
  const labels = ticks.map((rank, position) => {
    const minor = position > 0 && (ticks.length - position) % 2 === 0;
    const className = minor || position === 1 ? "minor" : "";
    const label = element("span", { className }, number(rank));
    label.style.left = `${place(rank, view)}%`;
    return label;
  });
  byId("axis").replaceChildren(...labels);
  byId("read-legend").textContent = `top ${view.buried_after}`;
  const map = byId("map").style;
  map.setProperty("--read", `${Math.min(100, place(view.buried_after + 0.5, view))}%`);
  map.setProperty("--mark", last > 1000 ? "1px" : last > 300 ? "1.5px" : "2px");
}

function drawStrip(group, view) {
  const marks = (kind, ranks, from, to) =>
    shape("path", { class: kind, d: ranks.map((r) => `M${place(r, view)} ${from}V${to}`).join("") });
  const canvas = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
  if (group === view.buriedGroup) {
    for (const { rank, like_rank } of view.buried.slice(0, ARCS).filter((hit) => hit.like_rank)) {
      const [from, to] = [place(like_rank, view), place(rank, view)];
      const top = 84 - 10 * Math.sqrt(Math.abs(to - from));
      const tone = view.topicsOf[rank][0] ?? group;
      const arc = shape("path", { class: "arc", d: `M${from} 84C${from} ${top} ${to} ${top} ${to} 84` });
      canvas.append(paint(arc, tone), paint(marks("marks", [like_rank], 82, 90), tone));
    }
    canvas.append(marks("marks", group.ranks, 82, 90));
  } else {
    const [first, last] = [group.ranks[0], group.ranks.at(-1)].map((rank) => place(rank, view));
    canvas.append(
      shape("path", { class: "span", d: `M${first} 50H${last}` }),
      marks("marks", group.ranks, 38, 62),
      marks("core", group.core_ranks ?? [], 24, 76),
    );
  }
  return element("div", { className: "strip", ariaHidden: "true" }, canvas);
}

/** Returns the member whose mark is under the pointer, if any. */
function rankAt(event, group, view) {
  const box = group.row.querySelector(".strip").getBoundingClientRect(); // the last mark is on its edge
  const away = (rank) => Math.abs(box.left + (box.width * place(rank, view)) / 100 - event.clientX);
  const nearest = group.ranks.reduce((best, rank) => (away(rank) < away(best) ? rank : best));
  return away(nearest) < 6 ? nearest : undefined;
}

/** Draws a line through every strip at this rank, or takes it away. */
function pointAt(rank, view) {
  byId("map").classList.toggle("pointing", Boolean(rank));
  if (rank) byId("map").style.setProperty("--cursor", `${place(rank, view)}%`);
}

function showTip(event, rank, view) {
  const tip = byId("tip");
  pointAt(rank, view);
  tip.hidden = !rank;
  if (!rank) return;
  tip.replaceChildren(element("b", {}, `${rank} `), element("bdi", {}, nameOf(view.hits[rank - 1])));
  tip.style.left = `${Math.min(event.clientX + 10, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

function expand(group, open) {
  if (!group.children?.length) return;
  group.row.ariaExpanded = String(open);
  for (const child of group.children) child.row.hidden = !open;
}

function moveTo(group, view) {
  for (const other of view.groups) other.row.tabIndex = other === group ? 0 : -1;
  group.row.focus();
}

function onKey(event, group, view) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const shown = view.groups.filter((other) => !other.row.hidden);
  const go = (target) => target && moveTo(target, view);
  const open = group.row.ariaExpanded === "true";
  const toggle = () => visit(view, view.chosen === group ? null : group);
  const action = {
    ArrowDown: () => go(shown[shown.indexOf(group) + 1]),
    ArrowUp: () => go(shown[shown.indexOf(group) - 1]),
    Home: () => go(shown[0]),
    End: () => go(shown.at(-1)),
    ArrowRight: () => (open ? go(group.children[0]) : expand(group, true)),
    ArrowLeft: () => (open ? expand(group, false) : go(group.parent)),
    Enter: toggle,
    " ": toggle,
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function drawRow(group, view) {
  const arcs = group === view.buriedGroup;
  const label = element("span", { className: "label", dir: "auto", title: group.label }, group.label);
  if (arcs) label.append(element("small", {}, "ranked low, but like a top hit"));
  const name = element(
    "div",
    { className: "name" },
    element("span", { className: "toggle" }),
    label,
    element("span", { className: "count" }, number(group.ranks.length), beyond(group) && element("span", {}, ` of ${number(group.count)}`)),
  );
  const row = element("li", { role: "treeitem", tabIndex: -1 }, name, drawStrip(group, view));
  row.className = `row ${group.parent ? "sub" : ""} ${arcs ? "arcs" : ""}`;
  row.ariaLevel = group.parent ? "2" : "1";
  row.ariaLabel = `${group.label}, ${extent(group)}`;
  row.onkeydown = (event) => onKey(event, group, view);
  row.onpointermove = (event) => {
    if (event.pointerType === "mouse") showTip(event, rankAt(event, group, view), view); // a touch would leave the tip open
  };
  row.onpointerleave = (event) => showTip(event, undefined, view);
  row.onclick = (event) => {
    const rank = rankAt(event, group, view);
    showTip(event, undefined, view);
    moveTo(group, view);
    if (event.target.matches("[aria-expanded] .toggle")) {
      expand(group, row.ariaExpanded !== "true");
    } else {
      visit(view, view.chosen === group && !rank ? null : group, { rank });
      if (!rank) byId("why").scrollIntoView({ block: "nearest" }); // it is below on a phone
    }
  };
  return paint(row, group);
}

function drawMap(view) {
  drawAxis(view);
  for (const group of view.groups) group.row = drawRow(group, view);
  const first = view.clusters.find((topic) => topic.children.length);
  for (const group of view.groups) expand(group, group === first);
  view.groups[0].row.tabIndex = 0;
  byId("topics").replaceChildren(...view.groups.map((group) => group.row));
  byId("map").scrollTop = 0;
}
