"use strict";

/**
 * Gives a figure its buttons and keys, if it has more than one frame.
 * `keys` is where key presses are heard, and `frame` is the frame to start at.
 */
function play(figure, { keys = figure, frame = Infinity } = {}) {
  const captions = [...figure.querySelectorAll(".captions li")].map((item) => item.textContent);
  const last = captions.length - 1;
  if (last < 1) return;
  const canvas = figure.querySelector(".canvas");
  const marks = [...figure.querySelectorAll("[data-from], [data-until]")].map((element) => ({
    element,
    from: Number(element.dataset.from ?? 0),
    until: Number(element.dataset.until ?? Infinity),
  }));

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (textContent, title, onclick) => make("button", { type: "button", textContent, title, onclick });
  const slider = make("input", { type: "range", min: 0, max: last, ariaLabel: "Step" });
  const counter = make("span", { className: "counter" });
  const caption = make("p", { className: "caption", ariaLive: "polite" });
  const toggle = button("Play", "Play or pause (P)", () => (timer ? pause() : start()));
  let timer = null;

  function show(wanted) {
    frame = Math.max(0, Math.min(last, wanted));
    for (const { element, from, until } of marks) {
      element.setAttribute("display", from <= frame && frame < until ? "inline" : "none");
    }
    follow(marks.find(({ from, until }) => from === frame && until === frame + 1)?.element);
    slider.value = frame;
    counter.textContent = `${frame} / ${last}`;
    caption.textContent = captions[frame];
  }

  /** Scrolls a wide picture to the mark that belongs to this frame alone. */
  function follow(mark) {
    if (!mark) return;
    const [box, view] = [mark, canvas].map((element) => element.getBoundingClientRect());
    if (box.left < view.left || box.left > view.right - 60) canvas.scrollLeft += box.left - view.left - view.width / 2;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    toggle.textContent = "Play";
  }

  function start() {
    if (frame === last) show(0);
    const advance = () => (frame < last && figure.isConnected ? show(frame + 1) : pause());
    timer = setInterval(advance, Math.max(80, Math.min(900, 20000 / last)));
    toggle.textContent = "Pause";
  }

  function go(wanted) {
    pause();
    show(wanted);
  }

  const actions = {
    Home: () => go(0),
    ArrowLeft: () => go(frame - 1),
    ArrowRight: () => go(frame + 1),
    End: () => go(last),
    p: () => toggle.click(),
  };
  keys.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  slider.oninput = () => go(Number(slider.value));

  const controls = make("div", { className: "controls" });
  controls.append(
    button("First", "First step (Home)", actions.Home),
    button("Back", "One step back (←)", actions.ArrowLeft),
    button("Next", "One step on (→)", actions.ArrowRight),
    button("Last", "Last step (End)", actions.End),
    toggle,
    slider,
    counter,
  );
  canvas.before(controls, caption);
  show(frame);
}
