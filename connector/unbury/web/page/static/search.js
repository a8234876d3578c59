// The search form of the served page. The address holds the search, so it can be shared.

const form = byId("search");
const fields = form.elements;
let searching = new AbortController();

async function fetchJson(path, signal) {
  // Built on the origin, since fetch refuses an address that holds a user name.
  const address = new URL(path, location.origin + location.pathname);
  const reply = await fetch(address, { signal }).catch(() => {
    throw new Error("The unbury server does not answer. Is it still running?");
  });
  const body = await reply.json().catch(() => null);
  if (reply.ok && body) return body;
  const cause = body?.error?.root_cause?.[0] ?? body?.error;
  throw new Error(cause?.reason ?? `The server answered ${reply.status}.`);
}

function setField(field, value) {
  if (field.options && ![...field.options].some((option) => option.value === value)) {
    field.prepend(new Option(field.name === "size" ? `${value} hits` : value, value));
  }
  field.value = value;
}

async function searchFromAddress() {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const wanted = new URLSearchParams(location.search);
  const main = document.querySelector("main");
  fields.q.value = "";
  for (const name of ["index", "q", "size", "method"]) {
    if (wanted.get(name)) setField(fields[name], wanted.get(name));
  }
  if (fields.index.value) setField(fields.indices, fields.index.value);
  document.title = fields.q.value ? `${fields.q.value} · unbury` : "unbury";
  main.ariaBusy = String(Boolean(fields.q.value && fields.index.value));
  if (main.ariaBusy === "false") {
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
    show(await fetchJson(`_unbury/view?${new URLSearchParams(new FormData(form))}`, signal));
  } catch (error) {
    if (signal.aborted) return;
    showNotice("The search failed", error.message, "alert");
  }
  main.ariaBusy = "false";
}

/** Offers a menu in place of the text box, if this user may list indices. */
async function offerIndices() {
  const { indices } = await fetchJson("_unbury/indices").catch(() => ({ indices: [] }));
  if (!indices.length || document.activeElement === fields.index) return;
  const options = indices.map((name) => new Option(name, name));
  fields.indices.replaceChildren(...options, new Option("Other…", ""));
  setField(fields.indices, (fields.index.value ||= indices[0]));
  fields.indices.hidden = false;
  fields.index.hidden = true;
}

form.onsubmit = (event) => {
  event.preventDefault();
  history.pushState(null, "", `?${new URLSearchParams(new FormData(form))}`);
  searchFromAddress();
};
form.onchange = ({ target }) => {
  if (target === fields.indices) fields.index.value = target.value;
  if (target === fields.indices && !target.value) {
    target.hidden = true;
    fields.index.hidden = false;
    fields.index.focus();
  } else if (target.options && fields.q.value) {
    form.requestSubmit();
  }
};
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  fields.q.focus();
  fields.q.select();
};
addEventListener("popstate", searchFromAddress);
searchFromAddress();
offerIndices();
