// The menu of indices. It stands in for the text box whenever this user may list them.

const RETRY_MILLISECONDS = 3000;
let indexNames = [];
let indexRetry;

function drawIndices() {
  if (!indexNames.length || document.activeElement === fields.index) return;
  const chosen = (fields.index.value ||= indexNames[0]);
  const names = [...new Set([...indexNames, chosen]), ""];
  if (String(names) !== String([...fields.indices.options].map((option) => option.value))) {
    fields.indices.replaceChildren(...names.map((name) => new Option(name || "Other…", name)));
  }
  fields.indices.value = chosen;
  fields.indices.hidden = false;
  fields.index.hidden = true;
}

async function refreshIndices() {
  clearTimeout(indexRetry);
  try {
    indexNames = (await fetchJson("_unbury/indices")).indices;
  } catch (error) {
    if (!error.refused) indexRetry = setTimeout(refreshIndices, RETRY_MILLISECONDS);
  }
  drawIndices();
}

function onIndexChosen() {
  if (fields.indices.value) return void (fields.index.value = fields.indices.value);
  fields.indices.hidden = true;
  fields.index.hidden = false;
  fields.index.focus();
  fields.index.select();
}
