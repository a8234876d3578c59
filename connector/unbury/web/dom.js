// What both pages use. A page's scripts are joined into one module.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Strings among `children` become text nodes, so users' text is never parsed as markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Returns text nodes, with these phrases marked. */
function marked(text, phrases) {
  if (!phrases.length) return [text];
  const choices = [...phrases]
    .sort((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const letter = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]"; // other scripts may not put spaces between words
  const outsideNumber = "(?!(?<=\\d)\\d)";
  const pattern = new RegExp(`(?<!${letter})${outsideNumber}((?:${choices.join("|")})(?:e?s)?)${outsideNumber}(?!${letter})`, "iu");
  return text.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

function button(className, onclick, ...children) {
  return element("button", { type: "button", className, onclick, dir: "auto" }, ...children);
}

async function fetchJson(path, options) {
  // Built on the origin, since fetch refuses an address that holds a user name.
  const address = new URL(path, location.origin + location.pathname);
  const reply = await fetch(address, options).catch(() => {
    throw new Error("The unbury server does not answer. Is it still running?");
  });
  const body = await reply.json().catch(() => null);
  if (reply.ok && body) return body;
  const cause = body?.error?.root_cause?.[0] ?? body?.error;
  const error = new Error(cause?.reason ?? `The server answered ${reply.status}.`);
  throw Object.assign(error, { refused: reply.status < 500 && reply.status !== 429 });
}
