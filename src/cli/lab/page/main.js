// The tabs, the Run and Stop buttons, and their keys.

const labs = {
  genetic: new Lab("genetic", "a problem"),
  race: new RaceLab("race", "a problem"),
  bits: new BitsLab("bits", "a problem whose state is bits"),
  tree: new TreeLab("tree", "a tree"),
  alphabeta: new AlphaBetaLab("alphabeta", "a tree or a game"),
};
const tabs = [...document.querySelectorAll("[role=tab]")];
let currentPanel = null;

function select(panel) {
  currentPanel = panel;
  history.replaceState(null, "", `#${panel}`);
  for (const tab of tabs) {
    const selected = tab.id === `tab-${panel}`;
    tab.ariaSelected = selected;
    tab.tabIndex = selected ? 0 : -1;
    $(`#${tab.getAttribute("aria-controls")}`).hidden = !selected;
  }
}

tabs.forEach((tab, index) => {
  tab.onclick = () => {
    select(tab.getAttribute("aria-controls"));
    labs[currentPanel]?.enter();
  };
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    next.focus();
    next.click();
  };
});

async function runProgram() {
  select("results");
  const output = $("#results .output");
  output.replaceChildren();
  const finished = await runTask("run", {}, (event) => {
    output.append(shown(event));
    if (event.place) editor.addMessage(event);
  });
  if (finished && !output.firstChild) output.append(element("p", { className: "hint" }, "It ran, and printed nothing."));
}

$("#run").onclick = runProgram;
$("#stop").onclick = () => inTurn(() => post("/stop"));
$("#wide").onchange = ({ target }) => ($("#source").hidden = target.checked);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) runProgram();
  if (event.key === "Escape") $("#stop").click();
});

select(Object.hasOwn(labs, location.hash.slice(1)) ? location.hash.slice(1) : "results");
editor.start(() => labs[currentPanel]?.enter());
