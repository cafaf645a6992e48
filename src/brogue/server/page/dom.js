// Text only ever enters the page through textContent.

export const $ = (id) => document.getElementById(id);

/** A copy of a template, with a text for each of some of its parts, by their selectors. */
export function filled(template, texts) {
  const copy = $(template).content.cloneNode(true);
  for (const [part, text] of Object.entries(texts)) copy.querySelector(part).textContent = text;
  return copy.firstElementChild;
}

/** The name and value of each field that is shown and filled in. */
export function valuesIn(container) {
  const fields = [...container.querySelectorAll("label:not([hidden]) [name]")];
  return fields.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value);
}
