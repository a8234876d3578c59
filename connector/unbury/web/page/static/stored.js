// The stored topics among all the matches, if a job tags the index. Choosing one narrows the search.

function drawStored(jobs, search) {
  const nav = byId("stored");
  const chosen = search?.get("within") ?? "";
  const hadFocus = nav.contains(document.activeElement);

  function link(within, label, size) {
    const address = new URLSearchParams(search);
    if (within) address.set("within", within);
    else address.delete("within");
    const count = element("span", { className: "count" }, number(size));
    const item = element("a", { href: `?${address}` }, element("bdi", {}, label), " ", count);
    if (within === chosen) item.ariaCurrent = "true";
    item.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.pushState(null, "", item.href);
      searchFromAddress();
    };
    return item;
  }

  function section({ job, documents, subjects, topics }) {
    const holdsChosen = (topic) => `${job}:${topic.id}` === chosen || topic.children.some(holdsChosen);
    const row = (topic) => {
      const children = holdsChosen(topic) && topic.children.length && element("ul", {}, ...topic.children.map(row));
      return element("li", {}, link(`${job}:${topic.id}`, topic.label, topic.size), children);
    };
    // Subjects make a long list short. A short one is better read as it is.
    const grouped = topics.length > 15 && subjects.length > 1 ? subjects : [];
    const inSubject = new Set(grouped.flatMap((subject) => subject.children.map(({ id }) => id)));
    const listed = [...grouped, ...topics.filter(({ id }) => !inSubject.has(id))];
    const small = listed.filter((topic) => topic.size <= SMALL);
    const folded = small.length > 1 && small.length < listed.length ? small : [];
    const rows = listed.filter((topic) => !folded.includes(topic)).map(row);
    if (folded.length) {
      const [name, inside] = [element("summary", {}, counted(folded.length, "small topic")), element("ul", {}, ...folded.map(row))];
      rows.push(element("li", {}, element("details", { open: folded.some(holdsChosen) }, name, inside)));
    }
    const all = element("li", {}, link("", "All matches", documents));
    return [element("h2", {}, `Topics of ${job}`), element("ul", {}, all, ...rows)];
  }

  nav.hidden = !jobs.length;
  nav.replaceChildren(...jobs.flatMap(section));
  if (hadFocus) nav.querySelector("[aria-current]")?.focus();
}
