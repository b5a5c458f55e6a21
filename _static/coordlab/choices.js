// Choosing by key, marking the chosen row of the table, and clearing a choice in the survey.
(() => {
  const NEXT_LETTER_MS = 1200;
  let chosenByKey, delayedClick;

  addEventListener("keydown", (event) => {
    if (!event.key || event.isComposing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, select, input:not([type=radio])")) return;
    const keyed = [...document.querySelectorAll("[data-key]")];
    // With two-digit numbers, a single key would be ambiguous.
    if (keyed.some((control) => control.dataset.key.length > 1)) return;
    const control = keyed.find(({ dataset }) => dataset.key.toLowerCase() === event.key.toLowerCase());
    if (!control?.offsetParent || document.body.matches(".sending")) return;
    chosenByKey = control;
    control.focus();
    clearTimeout(delayedClick);
    // A button sends the form at once. Straight after a chat, its key may be the start of a word.
    if (control.matches(".after-writing button")) delayedClick = setTimeout(() => control.click(), NEXT_LETTER_MS);
    else control.click();
  });

  // guard.js has found that the last key was the start of a sentence, and no choice.
  addEventListener("lab:stray-text", () => {
    clearTimeout(delayedClick);
    if (!chosenByKey) return;
    chosenByKey.blur();
    chosenByKey.checked = false;
    for (const row of document.querySelectorAll("tr.picked")) row.classList.remove("picked");
  });
  addEventListener("pointerdown", () => {
    clearTimeout(delayedClick);
    chosenByKey = null;
  });

  addEventListener("change", ({ target }) => {
    target.closest("fieldset")?.querySelector("[data-clear]")?.removeAttribute("hidden");
    for (const row of document.querySelectorAll("tr[data-action]")) {
      if (target.name !== (row.dataset.stage ?? "action")) continue;
      row.classList.toggle("picked", Number(row.dataset.action) === Number(target.value));
    }
  });

  addEventListener("click", ({ target }) => {
    if (!target.matches("[data-clear]")) return;
    for (const option of target.closest("fieldset").querySelectorAll("input")) option.checked = false;
    target.hidden = true;
  });
})();
