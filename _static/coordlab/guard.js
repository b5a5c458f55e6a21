// The second half of a double tap, click or key press must not act on the page that the first brings.
(() => {
  const REPEAT_MS = 900;
  const UNSEEN_MS = 250; // nobody has read a page that has only just appeared
  let last = { at: 0, key: null };
  let pressedKey = null;
  let lifted;
  try {
    last = JSON.parse(sessionStorage.getItem("coordlab-sent")) ?? last;
  } catch {} // storage is switched off

  const shield = document.createElement("div");
  shield.id = "shield";

  function cover(milliseconds) {
    document.documentElement.append(shield);
    clearTimeout(lifted);
    lifted = setTimeout(() => shield.remove(), milliseconds);
  }

  function noteSent() {
    last = { at: Date.now(), key: pressedKey };
    try {
      sessionStorage.setItem("coordlab-sent", JSON.stringify(last));
    } catch {}
  }

  const coverNewPage = () => cover(Math.max(last.at + REPEAT_MS - Date.now(), UNSEEN_MS));

  addEventListener("submit", noteSent, true);
  addEventListener("pointerdown", () => (pressedKey = null), true);
  shield.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  addEventListener("keydown", (event) => {
    pressedKey = event.key;
    if (event.key === last.key && (event.repeat || Date.now() - last.at < REPEAT_MS)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      last.key = null;
    }
  }, true);
  addEventListener("lab:page", coverNewPage);
  if (Date.now() - last.at < REPEAT_MS) coverNewPage();
})();
