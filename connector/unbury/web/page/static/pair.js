// A buried hit beside the top hit that it resembles, each in full.

function drawWhole(rank, reason, view) {
  const { title, id } = view.hits[rank - 1];
  const heading = element("h3", { dir: "auto" }, ...marked(title, reason.shared));
  const source = element("p", { className: "tags" }, element("b", {}, `#${rank}`), element("bdi", {}, id));
  const text = element("p", { className: "whole", dir: "auto" }, ...marked(view.texts[rank], reason.shared));
  return element("article", { tabIndex: 0, ariaLabel: `Hit ${rank}` }, source, heading, text);
}

/** Opens a buried hit's pair, or closes the dialog if there is none. */
function showPair(reason, view) {
  const dialog = byId("pair");
  if (!reason) return dialog.close();
  const close = () => (history.state?.fromList ? history.back() : visit(view, view.chosen, { replace: true }));
  dialog.oncancel = (event) => {
    event.preventDefault();
    close();
  };
  dialog.onclick = (event) => event.target === dialog && close();
  dialog.ariaLabel = `#${reason.rank} is like #${reason.like_rank}`;
  const words = reason.words.length > 0 && element("p", {}, "Above all, both say ", element("bdi", {}, reason.words.join(", ")));
  dialog.replaceChildren(
    element("div", {}, button("", close, "Close"), element("h2", {}, dialog.ariaLabel), words),
    drawWhole(reason.rank, reason, view),
    drawWhole(reason.like_rank, reason, view),
  );
  if (!dialog.open) dialog.showModal();
}
