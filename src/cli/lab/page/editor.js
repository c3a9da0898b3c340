// The editor: its documents, and diagnostics in place.

const editor = (() => {
  const CHECK_DELAY_MS = 350;
  const area = $("#text");
  const menu = $("#documents");
  let documents = new Map();
  let messages = [];
  let timer = null;
  let changed = () => {};

  const current = () => documents.get(menu.value);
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

  function recheck() {
    messages = [];
    paint();
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_DELAY_MS);
  }

  function edited() {
    current().type(area.value);
    $("#revert").disabled = area.value === current().file.text;
    recheck();
  }

  function notify(text) {
    Object.assign($("#notice"), { hidden: !text, textContent: text });
  }

  function update(opened) {
    if (opened !== current()) return;
    if (area.readOnly || area.value !== opened.text) {
      area.value = opened.text;
      area.readOnly = false;
      recheck();
    }
    $("#revert").disabled = opened.text === opened.file.text;
    const isAtRisk = opened.draft && opened.problem;
    notify(isAtRisk ? `This text is not on disk: ${opened.problem}. Download it before you leave.` : "");
    conflict.review(opened);
  }

  function open() {
    tabStorage.set(`document ${token}`, menu.value);
    clearTimeout(timer);
    area.readOnly = $("#revert").disabled = true;
    area.value = "";
    current().open();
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
    current().revert().catch(({ message }) => notify(`Nothing was discarded: ${message}.`));
  }

  /** Loads the documents. `onChange` is called whenever the text has settled without errors. */
  async function start(onChange) {
    const listed = await (await post("/documents")).json();
    await handOverNamedDrafts();
    documents = new Map(listed.map((entry) => [entry.name, new OpenDocument(entry, update)]));
    menu.append(...listed.map(({ name }) => new Option(name)));
    const reopened = tabStorage.get(`document ${token}`);
    if (documents.has(reopened)) menu.value = reopened;
    changed = onChange;
    menu.onchange = open;
    area.oninput = edited;
    area.onscroll = () => ($("#backdrop").style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`);
    $("#revert").onclick = revert;
    $("#download").onclick = () => download(menu.value, area.value);
    window.onfocus = () => current().refresh();
    open();
  }

  const addMessage = (message) => mark([message, ...messages.filter(({ text }) => text !== message.text)]);

  return { start, program, goTo, addMessage };
})();
