// The editor: its documents, their drafts, and diagnostics in place.

const editor = (() => {
  const CHECK_DELAY_MS = 350;
  const area = $("#text");
  const menu = $("#documents");
  let originals = new Map();
  let messages = [];
  let timer = null;
  let changed = () => {};

  // A browser may refuse storage, and the lab must still work.
  function recall(key) {
    try {
      return localStorage.getItem(`nimply ${key}`);
    } catch {
      return null;
    }
  }

  function remember(key, value) {
    try {
      if (value === null) localStorage.removeItem(`nimply ${key}`);
      else localStorage.setItem(`nimply ${key}`, value);
    } catch {
      $("#status").textContent = "This browser does not keep the text; download it before you leave.";
    }
  }

  const program = () => ({ name: menu.value, source: area.value });

  function backdropLine(text, index) {
    const message = messages.find(({ place }) => place?.line === index + 1);
    if (!message) return element("div");
    const characters = [...text];
    const start = message.place.column - 1;
    const marked = characters.slice(start, start + message.place.length).join("");
    const before = characters.slice(0, start).join("");
    const after = text.slice(before.length + marked.length);
    const parts = [before, element("u", {}, marked || " "), after, element("em", {}, message.text)];
    return element("div", { className: "faulty" }, ...parts);
  }

  function paint() {
    const lines = document.createDocumentFragment();
    area.value.split("\n").forEach((text, index) => lines.append(backdropLine(text, index)));
    $("#backdrop").replaceChildren(lines);
  }

  function mark(found) {
    messages = found;
    paint();
    $("#problems").replaceChildren(...found.map((message) => element("li", {}, messageOf(message))));
  }

  async function check() {
    const checked = program();
    const found = await post("/check", checked).then((response) => response.json(), () => []);
    if (checked.source !== area.value) return;
    mark(found);
    if (found.every(({ severity }) => severity === "warning")) changed();
  }

  function edited() {
    const isOriginal = area.value === originals.get(menu.value);
    remember(`draft ${menu.value}`, isOriginal ? null : area.value);
    $("#revert").disabled = isOriginal;
    messages = [];
    paint();
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_DELAY_MS);
  }

  function open() {
    remember("document", menu.value);
    area.value = recall(`draft ${menu.value}`) ?? originals.get(menu.value);
    edited();
  }

  function goTo({ line, column }) {
    const lines = area.value.split("\n");
    const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
    const offset = before.join("\n").length;
    $("#source").hidden = $("#wide").checked = false;
    area.setSelectionRange(offset, offset);
    area.focus();
    area.scrollTop = ((line - 4) * area.scrollHeight) / lines.length;
  }

  function revert() {
    if (!confirm(`Discard your changes to ${menu.value}?`)) return;
    remember(`draft ${menu.value}`, null);
    open();
  }

  function download() {
    const href = URL.createObjectURL(new Blob([area.value], { type: "text/plain" }));
    element("a", { href, download: menu.value.split(/[\\/]|: /).pop() }).click();
    URL.revokeObjectURL(href);
  }

  /** Loads the documents. `onChange` is called whenever the text has settled without errors. */
  async function start(onChange) {
    const documents = await (await post("/documents")).json();
    // A text area turns every line end into a newline.
    originals = new Map(documents.map(({ name, source }) => [name, source.replace(/\r\n?/g, "\n")]));
    menu.append(...documents.map(({ name }) => new Option(name)));
    if (recall("token") === token && originals.has(recall("document"))) menu.value = recall("document");
    remember("token", token);
    changed = onChange;
    menu.onchange = open;
    area.oninput = edited;
    area.onscroll = () => ($("#backdrop").style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`);
    $("#revert").onclick = revert;
    $("#download").onclick = download;
    open();
  }

  const addMessage = (message) => mark([message, ...messages.filter(({ text }) => text !== message.text)]);

  return { start, program, goTo, addMessage };
})();
