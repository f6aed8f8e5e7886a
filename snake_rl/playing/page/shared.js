// What the two kinds of page share.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function ask(path, body) {
  const response = await fetch(`/api/${path}`, body && { method: "POST", body: JSON.stringify(body) })
    .catch(() => Promise.reject(new Error("The server has stopped.")));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function note(text = "", command = "") {
  $("note").textContent = text;
  Object.assign($("command"), { textContent: command, hidden: !command });
}

// Requests about games go one after another, so that no answer overtakes an earlier one.
let queue = Promise.resolve();
export function inTurn(task) {
  queue = queue.then(task).catch((error) => note(error.message));
  return queue;
}

export const game = {
  id: null,
  view: null,
  get person() {
    return $("side").value === "" ? null : Number($("side").value);
  },
  get simulations() {
    return Number($("strength").value);
  },
  async deal() {
    note();
    Object.assign(this, await ask("games", { person: this.person }));
  },
  async do(verb, body = {}) {
    const { view, result } = await ask(`games/${this.id}/${verb}`, body);
    this.view = view;
    return result;
  },
};

export function offerSides(label, sides) {
  $("side-label").textContent = label;
  $("side").append(...sides.map(([value, text]) => element("option", { value }, text)));
}
