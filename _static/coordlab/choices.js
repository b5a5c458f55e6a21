// Choosing by key, marking the chosen row, clearing a survey's choice, and fitting tables to a phone.
(() => {
  const SMALLEST_FONT = 9;

  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, select, input:not([type=radio])")) return;
    const keyed = [...document.querySelectorAll("[data-key]")];
    // With two-digit numbers, a single key would be ambiguous.
    if (keyed.some((control) => control.dataset.key.length > 1)) return;
    const control = keyed.find(({ dataset }) => dataset.key.toLowerCase() === event.key.toLowerCase());
    if (!control?.offsetParent || document.body.matches(".sending")) return;
    control.focus();
    control.click();
  });

  addEventListener("change", ({ target }) => {
    target.closest("fieldset")?.querySelector("[data-clear]")?.removeAttribute("hidden");
    if (target.name !== "action") return;
    for (const row of document.querySelectorAll("tr[data-action]")) {
      row.classList.toggle("picked", Number(row.dataset.action) === Number(target.value));
    }
  });

  addEventListener("click", ({ target }) => {
    if (!target.matches("[data-clear]")) return;
    for (const option of target.closest("fieldset").querySelectorAll("input")) option.checked = false;
    target.hidden = true;
  });

  // What does not fit even then scrolls sideways, with its first column in place.
  function fitTables() {
    for (const frame of document.querySelectorAll(".payoffs .scroll")) {
      const table = frame.querySelector("table");
      table.style.fontSize = "";
      let size = parseFloat(getComputedStyle(table).fontSize);
      while (frame.scrollWidth > frame.clientWidth && (size -= 0.5) >= SMALLEST_FONT) {
        table.style.fontSize = `${size}px`;
      }
    }
  }
  for (const type of ["lab:page", "resize", "toggle"]) addEventListener(type, fitTables, true);
})();
