// Watching the agent play Snake, or playing it with the keys.

import { $, element, game, inTurn, offerSides } from "./shared.js";

const NAMES = ["↑ up", "→ right", "↓ down", "← left"];
const KEYS = { arrowup: 0, arrowright: 1, arrowdown: 2, arrowleft: 3, w: 0, d: 1, s: 2, a: 3 };
let size, paused, asking, due;
let frames = []; // that the agent has played, and that have not been shown yet
let turns = []; // that the person has asked for

const rate = () => 2 ** Number($("speed").value);
const watching = () => game.person === null;

export function startSnake(about) {
  size = about.size;
  offerSides("Player", [["", "The agent"], [0, "You, with the arrow keys"]]);
  for (const option of [...$("strength").options].slice(3)) option.remove();
  $("speed").oninput = () => ($("rate").value = Math.round(rate()));
  $("side").addEventListener("change", usualSpeed);
  usualSpeed();
  $("pause").onclick = () => pause(!paused);
  for (const key of $("pad").children) key.onclick = () => turn(Number(key.dataset.direction));
  onkeydown = (event) => {
    const direction = KEYS[event.key.toLowerCase()];
    if (watching() || direction === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) turn(direction);
  };
  requestAnimationFrame(tick);
  return async () => {
    await game.deal();
    [frames, turns] = [[], []];
    $("pad").hidden = $("save").hidden = watching();
    $("thoughts").hidden = $("search").hidden = !watching();
    pause(!watching());
    draw(game.view);
  };
}

function usualSpeed() {
  $("speed").value = watching() ? 4 : 2.5;
  $("speed").oninput();
}

function pause(wanted) {
  [paused, due] = [wanted, performance.now()];
  $("pause").textContent = paused ? "Go on" : "Pause";
}

function turn(direction) {
  turns = [...turns, direction].slice(-3);
  if (paused) pause(false);
}

function request(task) {
  const id = game.id;
  asking = true;
  inTurn(async () => {
    try {
      if (game.id === id && !game.view.over) await task();
    } catch (error) {
      pause(true);
      throw error;
    } finally {
      asking = false;
    }
  });
}

function tick(now) {
  requestAnimationFrame(tick);
  if (paused || !game.view) return;
  due = Math.max(due, now - 100); // time lost in waiting is not made up for
  const steps = now < due ? 0 : 1 + Math.floor(((now - due) * rate()) / 1000);
  const free = !asking && !game.view.over;
  if (watching()) {
    if (free && frames.length < rate() / 4) request(fetchFrames);
    const shown = frames.splice(0, steps);
    due += (1000 * shown.length) / rate();
    if (shown.length) draw(shown.at(-1));
  } else if (steps && free) {
    due = now + 1000 / rate();
    request(() => game.do("steer", { direction: turns.shift() }).then(() => draw(game.view)));
  }
}

async function fetchFrames() {
  const steps = Math.ceil(rate() / 4);
  frames.push(...(await game.do("answer", { steps, simulations: game.simulations })));
  if (game.view.over) frames.push(game.view);
}

function draw(view) {
  const pen = $("canvas").getContext("2d");
  const cell = $("canvas").width / size;
  const centre = ([row, column]) => [(column + 0.5) * cell, (row + 0.5) * cell];
  const disc = (place, radius, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(...centre(place), radius * cell, 0, 2 * Math.PI);
    pen.fill();
  };
  for (let index = 0; index < size * size; index++) {
    const [row, column] = [Math.floor(index / size), index % size];
    pen.fillStyle = (row + column) % 2 ? "#181c24" : "#1c212b";
    pen.fillRect(column * cell, row * cell, cell + 1, cell + 1);
  }
  if (!view.won) disc(view.food, 0.3, "#f05050");
  Object.assign(pen, { lineWidth: 0.68 * cell, lineCap: "round" });
  for (let index = view.body.length - 1; index > 0; index--) {
    pen.strokeStyle = `hsl(141 62% ${58 - (32 * index) / view.body.length}%)`;
    pen.beginPath();
    pen.moveTo(...centre(view.body[index]));
    pen.lineTo(...centre(view.body[index - 1]));
    pen.stroke();
  }
  disc(view.body[0], 0.38, view.over && !view.won ? "#ff8f8f" : "#f0fff0");
  $("status").textContent = status(view);
  $("save").disabled = !view.can_undo;
  if (view.policy) $("bars").replaceChildren(...view.policy.map((share, move) => bar(view, share, move)));
}

function bar(view, share, move) {
  const fill = element("i");
  fill.style.setProperty("--share", `${100 * share}%`);
  const figure = view.legal.includes(move) ? `${Math.round(100 * share)}%` : "fatal";
  return element("div", {}, element("span", {}, NAMES[view.directions[move]]), fill, element("span", {}, figure));
}

function status(view) {
  if (view.yours && !view.moves) return "Press an arrow key to start";
  const end = view.won ? "Won · " : view.timed_out ? "Starved · " : view.over ? "Crashed · " : "";
  return `${end}${view.score} of ${size * size - 1} food · ${view.moves} moves`;
}
