// Talking to nimply, and showing what it says.

const $ = (selector, within = document) => within.querySelector(selector);
const token = new URLSearchParams(location.search).get("token");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function post(path, body = {}) {
  const headers = { "X-Nimply-Token": token, "Content-Type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

let latestTask = 0;
let lastRequest = Promise.resolve();

/** Sends once nimply has taken up the request before, so that an earlier task never overtakes and stops a later one. */
function inTurn(send) {
  lastRequest = lastRequest.then(send, send);
  return lastRequest;
}

/**
 * Runs a task on the editor's text, and passes each of its events to `receive`.
 * A later task stops this one. Gives whether it was still the latest when it ended.
 */
async function runTask(task, settings, receive) {
  const own = ++latestTask;
  showBusy(true);
  try {
    const request = { task, ...editor.program(), ...settings };
    const response = await inTurn(() => own === latestTask && post("/task", request));
    for await (const event of response ? jsonLines(response) : []) {
      if (own !== latestTask) continue;
      if (event.kind === "progress") $("#status").textContent = event.text;
      else receive(event);
    }
  } catch (error) {
    const text = error instanceof TypeError ? "nimply does not answer; is `nimply lab` still running?" : error.message;
    if (own === latestTask) receive({ kind: "message", severity: "error", text });
  }
  if (own === latestTask) showBusy(false);
  return own === latestTask;
}

function showBusy(busy) {
  $("#stop").disabled = !busy;
  $("#status").textContent = busy ? "Running…" : "";
  $("#work").ariaBusy = busy;
}

/** A figure. Its markup comes from nimply's own writer, which escapes every label. */
function figureOf(markup, options) {
  const figure = element("template", { innerHTML: markup }).content.firstElementChild;
  play(figure, options);
  return figure;
}

function messageOf({ severity, text, details = [], place }) {
  const lines = [`${severity}${place ? ` in line ${place.line}` : ""}: ${text}`, ...details];
  const properties = { className: `message ${severity}`, textContent: lines.join("\n") };
  if (!place) return element("p", properties);
  return element("button", { ...properties, type: "button", onclick: () => editor.goTo(place) });
}

/** The element that shows an event of one of the general kinds. */
function shown(event, figureOptions) {
  if (event.kind === "figure") return figureOf(event.markup, figureOptions);
  if (event.kind === "message") return messageOf(event);
  return element("pre", { className: event.kind, textContent: event.text });
}
