import { $, ask, game, inTurn, note } from "./shared.js";
import { startSnake } from "./snake.js";
import { startTurns } from "./turns.js";

const about = await ask("about");
const kind = about.kind === "snake" ? "snake" : "turns";
document.title = `${about.name} · snake-rl`;
$("name").textContent = about.name;
$("about").textContent = `${about.algo} on ${about.env}, after ${about.steps} steps of training`;
for (const part of document.querySelectorAll(`[data-for=${kind}]`)) part.hidden = false;

const restart = { snake: startSnake, turns: startTurns }[kind](about);
$("new").onclick = $("side").onchange = () => inTurn(restart);
$("save").onclick = () =>
  inTurn(async () => {
    const { games, file, command } = await game.do("save");
    $("save").disabled = true;
    note(`Saved as game ${games} in ${file}. To learn from it:`, command);
  });
inTurn(restart);
