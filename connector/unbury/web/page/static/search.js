// The search form of the served page. The address holds the search, so it can be shared.

const form = byId("search");
const fields = form.elements;
let searching = new AbortController();
let searched; // the address's query string at the last search

function setField(field, value) {
  if (field.options && ![...field.options].some((option) => option.value === value)) {
    field.prepend(new Option(field.name === "size" ? `${value} hits` : value, value));
  }
  field.value = value;
}

async function searchFromAddress() {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const wanted = new URLSearchParams((searched = location.search));
  const main = document.querySelector("main");
  const index = fields.index.value;
  window.onhashchange = null;
  form.reset();
  fields.index.value = index;
  for (const name of ["index", "q", "size", "method"]) {
    if (wanted.get(name)) setField(fields[name], wanted.get(name));
  }
  drawIndices();
  refreshIndices();
  document.title = fields.q.value ? `${fields.q.value} · unbury` : "unbury";
  main.ariaBusy = String(Boolean(fields.q.value && wanted.get("index")));
  if (main.ariaBusy === "false") {
    drawStored([]);
    showNotice(
      "See what a search buries",
      "Pick an index and type a query. The hits are grouped into topics and drawn along the " +
        "rank axis, so you can see which low-ranked hits belong with the top ones.",
    );
    fields.q.focus();
    return;
  }
  if (byId("result").hidden) showNotice("Searching…", "Fetching the hits and grouping them.");
  try {
    const search = new URLSearchParams(new FormData(form));
    if (wanted.get("within")) search.set("within", wanted.get("within"));
    const fetchFurther = (asked) => fetchJson(`_unbury/further?${search}`, { method: "POST", body: JSON.stringify(asked) });
    const view = await fetchJson(`_unbury/view?${search}`, { signal });
    drawStored(view.stored, search);
    show({ ...view, fetchFurther });
  } catch (error) {
    if (signal.aborted) return;
    drawStored([]);
    showNotice("The search failed", error.message, "alert");
  }
  main.ariaBusy = "false";
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (document.activeElement === fields.index) fields.q.focus();
  history.pushState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  searchFromAddress();
};
form.onchange = ({ target }) => {
  if (target === fields.indices) onIndexChosen();
  if (target.options && target.value && fields.q.value) form.requestSubmit();
};
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  fields.q.focus();
  fields.q.select();
};
fields.index.onblur = drawIndices;
fields.indices.onpointerenter = refreshIndices;
addEventListener("focus", refreshIndices);
addEventListener("popstate", () => location.search !== searched && searchFromAddress());
searchFromAddress();
