// The address's fragment holds the chosen topic and the open pair, so Back and sharing work.

/** Names a hit by its index and ID, which outlast its rank. Only a saved file has hits with no ID. */
function keyOf(rank, view) {
  const { index, id } = view.hits[rank - 1];
  return id ? `${index}/${id}` : String(rank);
}

/** Shows a group, or all hits for null, and notes that in the address. */
function visit(view, group, { rank, pair, replace } = {}) {
  const place = new URLSearchParams();
  if (group) place.set("topic", group.id);
  if (pair) {
    place.set("pair", keyOf(pair.rank, view));
    place.set("like", keyOf(pair.like_rank, view));
  }
  const address = Object.assign(new URL(location.href), { hash: String(place) });
  if (address.hash !== location.hash) {
    history[replace ? "replaceState" : "pushState"]({ fromList: Boolean(pair) }, "", address);
  }
  followAddress(view, rank);
}

/** Leaves the list as it is if only the pair has changed. */
function followAddress(view, rank) {
  const place = new URLSearchParams(location.hash.slice(1));
  const group = view.groups.find(({ id }) => id === place.get("topic")) ?? null;
  if (group !== view.chosen || rank) choose(group, view, rank);
  const named = (name, at) => at && keyOf(at, view) === place.get(name);
  const pair = view.buried.find((hit) => named("pair", hit.rank) && named("like", hit.like_rank));
  const lost = [place.has("topic") && !group && "topic", place.has("pair") && !pair && "pair"].filter(Boolean);
  byId("lost").textContent = lost.map((what) => `The ${what} that the address names is no longer among these hits.`).join(" ");
  showPair(pair, view);
}
