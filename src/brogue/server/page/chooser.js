// The choice of what to listen for.

import { $, filled, valuesIn } from "./dom.js";
import { Problem } from "./problem.js";

const HINTS = {
  digits: "Say “four one five, double oh two”.",
  boolean: "Say “yes” or “no”.",
  phone: "Say “eight hundred, five five five, twenty-three forty”.",
  number: "Say “two thousand and nineteen”.",
  currency: "Say “forty-two dollars fifty” or “two lakh rupees”.",
  date: "Say “the third of May, nineteen eighty-four”.",
  time: "Say “quarter to nine in the morning”.",
  alphanumeric: "Say “bravo seven K nine”.",
  postcode: "Read out a postcode or a ZIP code.",
  spelling: "Spell a name: “S, C, O, double T”.",
  card: "Read out a test card, such as 4111 1111 1111 1111.",
  words: "Any string of the words in the model’s own list.",
};
const PHRASES = "phrases";
const TYPING_MILLISECONDS = 500;

export class Chooser {
  #client;
  #options = []; // each has a name, a hint, and a kind: "default", "builtin", "folder" or "phrases"
  #serversGrammar = "default";
  #checking = new AbortController();

  constructor(client) {
    this.#client = client;
    $("grammars").onchange = $("also").onchange = () => this.#showSettings();
    $("phrases").oninput = () => this.#checkPhrases();
  }

  /** Offer the server's list of models. A choice that has been made is kept. */
  offer(models) {
    const chosen = this.#chosen;
    this.#serversGrammar = models.find(({ id }) => id === "default").grammar ?? "default";
    const own = { name: PHRASES, kind: "phrases", hint: "Say one of your own phrases." };
    this.#options = [...models.map((model) => this.#option(model)), own];
    $("grammars").replaceChildren(...this.#options.map(radioButton));
    const place = this.#options.findIndex(({ name, kind }) => name === chosen?.name && kind === chosen.kind);
    $("grammars").querySelectorAll("input")[Math.max(place, 0)].checked = true;
    this.#showSettings();
  }

  /** The settings for the server, and `describe`, which names the grammar of a result. */
  question() {
    const { name, kind } = this.#chosen;
    if (kind === "default") {
      return { choice: {}, describe: ({ grammar }) => grammar ?? this.#serversGrammar };
    }
    const phrases = this.#phrases;
    if (this.#usesPhrases && !phrases.length) {
      throw new Problem("There is nothing to listen for", "Write at least one phrase.");
    }
    if (kind === "phrases") return { choice: { phrase_list: phrases }, describe: () => "your phrases" };
    const parameters = valuesIn($("settings")).map((pair) => pair.join("="));
    const grammar = parameters.length ? `${name}?${parameters.join(";")}` : name;
    if (!this.#usesPhrases) return { choice: { grammar }, describe: () => grammar };
    const names = { chosen: grammar, own: "your phrases" };
    return {
      choice: { grammars: { chosen: grammar, own: phrases } },
      describe: (result) => names[result.grammar] ?? Object.values(names).join(" or "),
    };
  }

  get #chosen() {
    return this.#options[$("grammars").querySelector(":checked")?.value];
  }

  get #phrases() {
    return $("phrases").value.split("\n").map((line) => line.trim()).filter(Boolean);
  }

  get #usesPhrases() {
    return this.#chosen.kind === "phrases" || (!$("also-field").hidden && $("also").checked);
  }

  #option({ id: name, owned_by: owner }) {
    if (name === "default") {
      return { name, kind: name, hint: `What this server was started with: ${this.#serversGrammar}.` };
    }
    if (owner === "folder") return { name, kind: owner, hint: "One of this server’s grammar files." };
    return { name, kind: "builtin", hint: HINTS[name] ?? "" };
  }

  #showSettings() {
    const { name, kind, hint } = this.#chosen;
    $("hint").textContent = hint;
    for (const field of $("settings").querySelectorAll("[data-for]")) {
      field.hidden = !(kind === "builtin" && field.dataset.for.split(" ").includes(name));
    }
    $("also-field").hidden = kind === "default" || kind === "phrases";
    $("phrases-field").hidden = !this.#usesPhrases;
  }

  /** Once the typing pauses, say whatever will not be heard as its writer may think. */
  async #checkPhrases() {
    this.#checking.abort();
    const { signal } = (this.#checking = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, TYPING_MILLISECONDS));
    if (signal.aborted) return;
    const phrases = this.#phrases;
    const notes = phrases.length
      ? await this.#client.checkPhrases(phrases, signal).then(notesOn, (error) => [error.message])
      : [];
    if (!signal.aborted) $("notes").replaceChildren(...notes.map((li) => filled("note-template", { li })));
  }
}

function radioButton({ name, kind }, place) {
  const label = filled("grammar-template", { span: name });
  label.dataset.kind = kind;
  label.querySelector("input").value = place;
  return label;
}

function notesOn({ guessed = [], read_as: readAs = {} }) {
  const notes = Object.entries(readAs).map(([phrase, words]) => {
    const markup = /<\/?[a-z][^>]*>/i.test(phrase) ? " Markup is read aloud, so take it out." : "";
    return `“${phrase}” is said as “${words}”.${markup}`;
  });
  if (!guessed.length) return notes;
  const words = new Intl.ListFormat("en").format(guessed.map((word) => `“${word}”`));
  return [`The dictionary lacks ${words}, so the sound was guessed from the spelling.`, ...notes];
}
