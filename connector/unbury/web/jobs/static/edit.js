// Corrections, which a server takes only if it was started with --edit.

const FOLLOW = "The documents' tags follow at the job's next run.";

function say(text, isError) {
  Object.assign(byId("said"), { textContent: text, className: isError ? "error" : "" });
}

/** Sends a correction, and then shows the node with the ID `next`, or the first part of a split. */
async function correct(correction, done, next = current().id) {
  const options = { method: "POST", headers: { "Unbury-Edit": "1" }, body: JSON.stringify(correction) };
  const slow = setTimeout(() => say("Still saving. If the job is running, this waits for it."), 1500);
  const { topics } = await ask("/corrections", {}, options).finally(() => clearTimeout(slow)).catch(async (error) => {
    await loadJob().then(() => drawJob(), () => {}); // a run or another reader may have changed the topics
    throw error;
  });
  byId("ask").close();
  await loadJob();
  const node = nodes.get(topics[0] ?? next) ?? root;
  if (node.id !== current().id) history.pushState(null, "", addressOf(node));
  drawJob(true);
  say(`${done} ${FOLLOW}`);
}

function correctAtOnce(correction, done, next) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  say("Saving…");
  correct(correction, done, next).catch((error) => say(error.message, true)).finally(() => (document.body.ariaBusy = null));
}

/** Asks in a dialog, which stays open with the server's reason if the correction is refused. */
function askFirst(question, help, input, verb, submit) {
  const [dialog, problem] = [byId("ask"), element("p", { className: "error", role: "alert" })];
  const confirm = element("button", { className: "primary" }, verb);
  const actions = element("p", { className: "actions" }, button("", () => dialog.close(), "Cancel"), confirm);
  const form = element("form", {}, element("h2", { id: "question" }, question), note(help), input, problem, actions);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await submit(input?.value).catch((error) => (dialog.open ? (problem.textContent = error.message) : say(error.message, true)));
    form.ariaBusy = null;
  };
  dialog.replaceChildren(form);
  dialog.showModal();
  input?.select?.();
}

function topicMenu(choices) {
  const path = (node) => (node.kind === "sub-topic" ? `${node.parent.label} › ${node.label}` : node.label);
  const options = choices.map((node) => new Option(path(node), node.id)).sort((a, b) => a.text.localeCompare(b.text));
  return element("select", { ariaLabel: "Topic", required: true }, new Option("Choose a topic", ""), ...options);
}

function rename({ id, label, pinned }) {
  const input = element("input", { value: label, ariaLabel: "Name", required: !pinned, dir: "auto" });
  const help = `Your name stays from run to run.${pinned ? " Leave it empty to let unbury choose again." : ""}`;
  askFirst(`Rename “${label}”`, help, input, "Rename", (name) =>
    correct({ action: "rename", topic: id, label: name.trim() || null }, `Renamed “${label}”.`));
}

function merge(node, others) {
  askFirst(`Merge “${node.label}” into`, "The other one keeps its name and its ID.", topicMenu(others), "Merge", (into) =>
    correct({ action: "merge", topic: node.id, into }, `Merged “${node.label}” into “${nodes.get(into).label}”.`, into));
}

function moveDocuments(from, list) {
  const chosen = [...list.querySelectorAll(":checked")].map((box) => box.chosen);
  if (!chosen.length) return say("Tick the documents to move first.", true);
  const index = chosen.every((each) => each.index === chosen[0].index) ? chosen[0].index : null;
  const [documents, what] = [chosen.map((each) => each.id), counted(chosen.length, "document")];
  const menu = topicMenu(below(root).filter((node) => node.kind !== "subject" && node !== from));
  askFirst(`Move ${what} to`, "They stay there, and documents like them follow.", menu, "Move", (into) =>
    correct({ action: "move", into, documents, index }, `Moved ${what} to “${nodes.get(into).label}”.`));
}

function editButtons(node) {
  if (!job.can_edit || (!job.whole && node.kind !== "topic")) return null;
  const isTopic = job.whole && node.kind !== "subject";
  const others = (node.kind === "topic" ? job.topics : node.parent.children).filter((other) => other !== node);
  const [topic, name] = [node.id, `“${node.label}”`];
  const split = () => askFirst(`Split ${name}`, "Its parts become topics of their own.", null, "Split", () =>
    correct({ action: "split", topic }, `Split ${name}.`));
  return element(
    "p",
    { className: "actions" },
    button("", () => rename(node), "Rename…"),
    isTopic && others.length && button("", () => merge(node, others), "Merge…"),
    isTopic && button("", split, "Split…"),
    isTopic && button("", () => correctAtOnce({ action: "hide", topic }, `Hid ${name}.`, node.parent.id), "Hide"),
  );
}

byId("undo").onclick = () => correctAtOnce({ action: "undo", seen: job.undo }, "Took back the last correction.");
