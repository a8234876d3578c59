// A buried hit beside the top hit that it resembles, each in full.

function drawWhole(rank, reason, view) {
  const { title, id } = view.hits[rank - 1];
  const heading = element("h3", { dir: "auto" }, ...marked(title, reason.shared));
  const source = element("p", { className: "tags" }, element("b", {}, `#${rank}`), element("bdi", {}, id));
  const text = element("p", { className: "whole", dir: "auto" }, ...marked(view.texts[rank], reason.shared));
  return element("article", { tabIndex: 0, ariaLabel: `Hit ${rank}` }, source, heading, text);
}

/** Opens the pair of the buried hit at this rank, or closes it if there is none. */
function showPair(rank, view) {
  const reason = view.buriedAt.get(rank);
  const dialog = byId("pair");
  if (!reason?.like_rank) return dialog.close();
  const close = () => (history.state?.fromList ? history.back() : visit(view, view.chosen, { replace: true }));
  dialog.oncancel = (event) => {
    event.preventDefault();
    close();
  };
  dialog.onclick = (event) => event.target === dialog && close();
  dialog.ariaLabel = `#${rank} is like #${reason.like_rank}`;
  const words = reason.words.length > 0 && element("p", {}, "Above all, both say ", element("bdi", {}, reason.words.join(", ")));
  dialog.replaceChildren(
    element("div", {}, button("", close, "Close"), element("h2", {}, dialog.ariaLabel), words),
    drawWhole(rank, reason, view),
    drawWhole(reason.like_rank, reason, view),
  );
  if (!dialog.open) dialog.showModal();
}
