// Run the tags of a parse tree, and return the JSON of [its value, whether the tags allow it].
//
// `uses` has an entry for each use of a rule, children first. One without scripts has a `value`,
// or takes it `from` a child. Each of `files` gives a function for the others, by their place.
function (files, uses) {
  const { stringify } = JSON;
  const RESERVED = /^(out$|rules$|meta$|__refer$|\$|SWI_)/;
  const isObject = (value) => typeof value === "object" && value !== null;
  let current = begin({ text: "" });
  let isAllowed = true;

  function begin({ text, isNuance }) {
    const frame = { out: {}, text, isNuance, keys: {}, latest: undefined };
    frame.rules = { latest: () => frame.latest?.value };
    frame.meta = {
      current: () => ({ text }),
      latest: () => frame.latest && { text: frame.latest.text },
    };
    return frame;
  }

  function refer(place) {
    const child = (current.latest = uses[place]);
    current.rules[child.name] = child.value;
    current.meta[child.name] = { text: child.text };
  }

  // Nuance reads a rule by its bare name, as an object of the keys that it set.
  function nuanceRule(name) {
    const [value, { text }] = [current.rules[name], current.meta[name]];
    const keys = isObject(value) ? value : { SWI_meaning: value, MEANING: value };
    return { SWI_literal: text, SWI_spoken: text, SWI_meaning: text, ...keys };
  }

  function read(name) {
    if (typeof name !== "string") return undefined;
    if (name === "__refer") return refer;
    if (name === "out" || name === "rules" || name === "meta") return current[name];
    if (Object.hasOwn(current.keys, name)) return current.keys[name];
    if (name === "SWI_literal" || name === "SWI_spoken") return current.text;
    // SISR's drafts wrote $, $$ and $name for out, rules.latest() and rules.name.
    if (name === "$") return current.out;
    if (name === "$$") return current.latest?.value;
    if (name.startsWith("$")) return current.rules[name.slice(1)];
    return isRule(name) ? nuanceRule(name) : undefined;
  }

  function write(name, value) {
    if (name === "out" || name === "$") current.out = value;
    else if (name === "SWI_disallow") isAllowed &&= !Number(value);
    else current.keys[name] = value;
    return true;
  }

  function isRule(name) {
    return Object.hasOwn(current.rules, name);
  }

  // The names that no script declares. In Nuance's tags, each is a rule or a key of this one.
  const scope = new Proxy(Object.create(null), {
    has: (_, name) =>
      RESERVED.test(name) || (current.isNuance && (isRule(name) || !(name in globalThis))),
    get: (_, name) => read(name),
    set: (_, name, value) => write(name, value),
  });

  const tags = Object.assign({}, ...files.map((file) => file.call(scope)));
  uses.forEach((use, place) => {
    if (place in tags) {
      current = begin(use);
      tags[place].call(undefined);
      use.value = isObject(current.out) ? Object.assign(current.out, current.keys) : current.out;
    } else if ("from" in use) {
      use.value = uses[use.from].value;
    }
  });

  let { value, text } = uses.at(-1);
  if (isObject(value) && !Array.isArray(value)) {
    value = JSON.parse(stringify(value)); // drops the slots that are undefined
    const keys = isObject(value) ? Object.keys(value).join() : null;
    // Nuance and Microsoft keep a plain value under these keys.
    if (keys === "" || keys === "SWI_meaning" || keys === "_value") value = value[keys];
  }
  value ??= text;
  const wellFormed = (_, part) => (typeof part === "string" ? part.toWellFormed() : part);
  return stringify([isObject(value) ? value : String(value), isAllowed], wellFormed);
}
