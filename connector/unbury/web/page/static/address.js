// The address's fragment holds the chosen topic and the open pair, so Back and sharing work.

/** Shows a group, or all hits for null, and notes that in the address. */
function visit(view, group, { rank, pair, replace } = {}) {
  const place = new URLSearchParams();
  if (group) place.set("topic", group.id);
  if (pair) place.set("pair", pair);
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
  if (place.has("topic") && !group) {
    byId("why").append(element("p", {}, "The topic that the address names is no longer among these hits."));
  }
  showPair(Number(place.get("pair")), view);
}
