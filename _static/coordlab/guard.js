// Input that a person began on one page must not act on the next page.
//
// After the person sends a form, the second half of a double click or key press is ignored.
// After a page changes by itself (a chat ends, or time runs out), keys are ignored until the person
// has stopped typing, and a click or tap that was under way is ignored too.
(() => {
  const UNSEEN_MS = 250; // nobody has read a page that has only just appeared
  const REACTION_MS = 900; // the longest double press, and the time to notice a new page
  const BETWEEN_LINES_MS = 2000; // a pause after which no further line is expected
  const WITHIN_LINE_MS = 5000; // a pause after which an unfinished line counts as given up
  const TEXT_BOX = "textarea, input:not([type=radio], [type=checkbox], [type=range], [type=hidden])";
  const root = document.documentElement;
  const shield = Object.assign(document.createElement("div"), { id: "shield" });

  // This is kept in sessionStorage, because some pages are loaded afresh and not in place.
  const past = {
    path: location.pathname,
    hadControls: false, // whether the page offered anything to press or to type in
    sentAt: 0, // when the person last sent a form or followed a link
    sentWith: null, // the key with which they did so
    asked: false, // whether they have done so on this page
    typedAt: 0,
    wrote: false, // whether they have written text since they last sent a form
    unfinished: false, // whether they began a line or a choice, and have not yet pressed Enter
    byTouch: false,
    ignoresKeysFrom: null, // when the page changed by itself, for as long as keys are ignored
  };
  try {
    Object.assign(past, JSON.parse(sessionStorage.getItem("coordlab-input")));
  } catch {} // storage is switched off

  const keysPressedHere = new Set();
  let lastKey = null;
  let pointerIsDown = false;
  let pressBeganEarlier = false;
  let waitsForFocus = null;
  let shieldTimer, keysTimer;

  const ignoresKeys = () => past.ignoresKeysFrom !== null;
  const isCharacter = (key) => key !== null && [...key].length === 1;
  const showNotice = (shown) => document.getElementById("still-typing")?.toggleAttribute("hidden", !shown);

  function ignore(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  function coverPage(milliseconds) {
    root.append(shield);
    clearTimeout(shieldTimer);
    shieldTimer = setTimeout(() => shield.remove(), milliseconds);
  }

  function ignoreKeysUntilPause() {
    const pause = past.unfinished ? WITHIN_LINE_MS : past.wrote ? BETWEEN_LINES_MS : REACTION_MS;
    const left = Math.max(past.typedAt + pause, past.ignoresKeysFrom + REACTION_MS) - Date.now();
    clearTimeout(keysTimer);
    if (left <= 0) return acceptKeys();
    keysTimer = setTimeout(acceptKeys, left);
    withholdFocus();
  }

  // A script cannot cancel what an input method (IME) or a phone's keyboard writes into a box.
  function withholdFocus() {
    if (!ignoresKeys() || !document.activeElement?.matches(`${TEXT_BOX}, button`)) return;
    waitsForFocus = document.activeElement;
    waitsForFocus.blur();
    getSelection().removeAllRanges(); // the caret would otherwise stay in the box
  }

  function acceptKeys() {
    clearTimeout(keysTimer);
    past.ignoresKeysFrom = null;
    past.unfinished = false;
    showNotice(false);
    waitsForFocus?.focus({ preventScroll: true });
    waitsForFocus = null;
  }

  function noteIgnoredKey({ key }) {
    past.typedAt = Date.now();
    if (key === "Enter") past.unfinished = false;
    else if (past.wrote) past.unfinished = true;
    showNotice(true);
    ignoreKeysUntilPause();
  }

  // A shortcut may be the first letter of a word, so any key after it may belong to that word.
  function repeatsSending({ key }) {
    const belongsToIt = key === past.sentWith || (isCharacter(past.sentWith) && key !== "Tab");
    return belongsToIt && Date.now() - past.sentAt < REACTION_MS;
  }

  // After a chat, a letter that is no shortcut shows that the person still believes they are in it.
  function isStrayText({ key, target }) {
    if (!root.matches(".after-writing") || !isCharacter(key) || key === " ") return false;
    const shortcuts = [...document.querySelectorAll("[data-key]")].map(({ dataset }) => dataset.key.toLowerCase());
    return shortcuts.length > 0 && !target.matches(TEXT_BOX) && !shortcuts.includes(key.toLowerCase());
  }

  function onKey(event) {
    const { key, code } = event;
    if (!key) return; // a browser that fills in a form sends events without a key
    const isBrowsers = /^(F\d+|Shift|Control|Alt|Meta)$/.test(key) || event.ctrlKey || event.metaKey;
    if (isBrowsers && key !== "Enter") return;
    if (key === "Escape" && ignoresKeys()) return acceptKeys();
    if (!ignoresKeys() && isStrayText(event)) {
      past.ignoresKeysFrom = Date.now();
      dispatchEvent(new Event("lab:stray-text"));
    }
    if (ignoresKeys()) {
      noteIgnoredKey(event);
      return ignore(event);
    }
    const heldSinceEarlier = event.repeat && !keysPressedHere.has(code);
    if (heldSinceEarlier) return ignore(event);
    if (repeatsSending(event)) {
      if (isCharacter(key) && key !== past.sentWith) past.sentAt = Date.now(); // the word goes on
      return ignore(event);
    }
    keysPressedHere.add(code);
    [lastKey, past.sentWith, past.typedAt, past.byTouch] = [key, null, Date.now(), past.byTouch && !code];
    if (key === "Enter" && !event.isComposing && !event.target.matches("textarea")) past.unfinished = false;
  }

  function onInput({ target }) {
    const writes = target.matches(TEXT_BOX);
    if (!writes && lastKey === null) return; // chosen with a pointer
    past.typedAt = Date.now();
    past.wrote ||= writes;
    past.unfinished = target.value !== "";
  }

  function onPointerDown({ target, pointerType }) {
    [lastKey, pointerIsDown, past.byTouch] = [null, true, pointerType === "touch"];
    pressBeganEarlier = target === shield;
    if (target !== shield) {
      waitsForFocus = null;
      acceptKeys();
    } else if (ignoresKeys() && past.wrote && past.byTouch) {
      coverPage(BETWEEN_LINES_MS); // they are still tapping where the phone's keyboard was
    }
  }

  function onClick(event) {
    const byPointer = event.detail > 0;
    if (byPointer && pressBeganEarlier) return ignore(event);
    if (event.target.closest("a[href]")) noteSent();
  }

  function noteSent() {
    Object.assign(past, { sentAt: Date.now(), sentWith: lastKey, asked: true });
    Object.assign(past, { typedAt: 0, wrote: false, unfinished: false });
  }

  function onNewPage() {
    const now = Date.now();
    const typedSinceAsking = past.typedAt > past.sentAt;
    const changedByItself = (!past.asked || typedSinceAsking) && past.path !== location.pathname;
    const interrupts = changedByItself && (past.hadControls || now - past.typedAt < REACTION_MS);
    const wasTapping = interrupts && past.byTouch && past.wrote && now - past.typedAt < WITHIN_LINE_MS;
    const unsafeFor = wasTapping ? BETWEEN_LINES_MS : interrupts ? REACTION_MS : UNSEEN_MS;
    coverPage(Math.max(past.sentAt + REACTION_MS - now, unsafeFor));
    root.classList.toggle("after-writing", changedByItself && past.wrote);
    keysPressedHere.clear();
    pressBeganEarlier = pointerIsDown;
    if (interrupts) past.ignoresKeysFrom = now;
    if (ignoresKeys()) ignoreKeysUntilPause();
    showNotice(ignoresKeys() && past.unfinished);
    const hadControls = Boolean(document.querySelector("#form :is(button, textarea, input:not([type=hidden]))"));
    Object.assign(past, { path: location.pathname, asked: false, hadControls });
  }

  shield.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  addEventListener("keydown", onKey, true);
  addEventListener("input", onInput, true);
  addEventListener("focusin", withholdFocus, true);
  addEventListener("beforeinput", (event) => ignoresKeys() && ignore(event), true);
  addEventListener("pointerdown", onPointerDown, true);
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (pointerIsDown = false), true);
  addEventListener("click", onClick, true);
  addEventListener("submit", noteSent, true);
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem("coordlab-input", JSON.stringify(past));
    } catch {}
  });
  // Our own pages announce themselves. The pages of a study's other apps do not.
  if ("lab" in document.body.dataset) addEventListener("lab:page", onNewPage);
  else addEventListener("DOMContentLoaded", onNewPage);
})();
