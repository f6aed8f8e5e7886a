// Games in which a person takes turns with the agent.

import { $, element, game, inTurn, offerSides } from "./shared.js";

const SEATS = ["first", "second"];
const COLOURS = ["Red", "Yellow"];
let about;

export function startTurns(layout) {
  about = layout;
  const two = about.seats === 2;
  const sides = two ? [[0, "First (red)"], [1, "Second (yellow)"]] : [[0, "Yourself"]];
  offerSides("You play", [...sides, ["", "Nobody: watch the agent"]]);
  $("strength").value = 600;
  $("hinting").hidden = !two;
  $("hints").onchange = $("strength").onchange = () => inTurn(show);
  $("undo").onclick = () => inTurn(() => game.view.can_undo && game.do("undo").then(fresh));
  $("pass").onclick = () => move(about.pass);
  return () => game.deal().then(fresh);
}

function fresh() {
  $("opinion").textContent = "";
  return goOn();
}

function move(action) {
  const seen = game.view;
  draw({ ...seen, yours: false });
  inTurn(() => seen.moves === game.view.moves && game.do("move", { action }).then(goOn));
}

async function goOn() {
  await show();
  const { id, view } = game;
  if (view.over || view.yours) return;
  const answer = async () => {
    if (game.id !== id || game.view.moves !== view.moves) return;
    const [{ value }] = await game.do("answer", { simulations: game.simulations });
    const scale = about.seats === 2 ? ", where +1 is a sure win" : "";
    $("opinion").textContent = `The agent valued its last move at ${signed(value)}${scale}.`;
    await goOn();
  };
  setTimeout(inTurn, game.person === null ? 600 : 0, answer);
}

async function show() {
  draw(game.view);
  if (game.view.yours && $("hints").checked) {
    draw(game.view, await game.do("hints", { simulations: game.simulations }));
  }
}

function draw(view, hints = []) {
  const labels = new Map(hints.map((hint) => [hint.action, label(hint)]));
  const focused = [...$("board").querySelectorAll("button")].indexOf(document.activeElement);
  $("board").replaceChildren((about.kind === "board" ? grid : listed)(view, labels));
  $("board").querySelectorAll("button")[focused]?.focus();
  $("status").textContent = status(view);
  $("undo").disabled = $("save").disabled = !view.can_undo;
  $("pass").hidden = !(view.yours && view.legal.includes(about.pass));
}

function grid(view, labels) {
  const columns = view.stones[0].length;
  const stones = view.stones.flat();
  const cells = stones.map((stone, cell) => {
    const action = about.falls ? cell % columns : cell;
    const lowest = !stone && stones[cell + columns] !== 0;
    const where = `Row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;
    const made = button(view, action, (!about.falls || lowest) && labels.get(action));
    made.className = `cell ${SEATS[stone - 1] ?? ""} ${cell === view.last ? "last" : ""}`;
    made.ariaLabel = `${where}: ${COLOURS[stone - 1] ?? "empty"}`;
    return made;
  });
  const board = element("div", { className: "grid" }, ...cells);
  board.style.setProperty("--columns", columns);
  board.style.setProperty("--mover", `var(--${SEATS[view.seat]})`);
  return board;
}

function listed(view, labels) {
  const moves = view.legal.map((action) => button(view, action, `Move ${action} `, labels.get(action)));
  return element("div", { className: "listed" }, element("pre", {}, view.text), ...moves);
}

function button(view, action, ...content) {
  const disabled = !(view.yours && view.legal.includes(action));
  const made = element("button", { disabled, onclick: () => move(action) }, ...content.filter(Boolean));
  made.dataset.action = action;
  return made;
}

function label({ value, proven }) {
  const text = proven ? ["loss", "draw", "win"][Math.sign(value) + 1] : signed(value);
  return element("span", { className: value > 0.05 ? "good" : value < -0.05 ? "bad" : "" }, text);
}

const signed = (value) => `${value <= -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

function status(view) {
  const [first, second] = [1, 2].map((seat) => view.stones?.flat().filter((s) => s === seat).length);
  const discs = about.pass !== null && view.stones ? ` · ${first} to ${second}` : "";
  if (!view.over) return (view.yours ? "Your move" : "The agent is thinking…") + discs;
  if (about.seats === 1) return `Finished with a score of ${view.score}`;
  if (!view.won && view.score === 0) return `A draw${discs}`;
  const winner = view.won ? 0 : 1;
  if (game.person === null) return `${COLOURS[winner]} wins${discs}`;
  return (winner === game.person ? "You win" : "The agent wins") + discs;
}
