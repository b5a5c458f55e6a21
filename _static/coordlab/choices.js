// Ways to choose: by key, by row of the payoff table, and by a slider that starts nowhere.
(() => {
  const keyed = [...document.querySelectorAll("[data-key]")];
  // With two-digit numbers, a single key would be ambiguous.
  if (keyed.every((control) => control.dataset.key.length === 1)) {
    addEventListener("keydown", (event) => {
      if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      const control = keyed.find(({ dataset }) => dataset.key.toLowerCase() === event.key.toLowerCase());
      if (!control || !control.offsetParent) return;
      control.focus();
      control.click();
    });
  }

  addEventListener("change", ({ target }) => {
    if (target.name !== "action") return;
    for (const row of document.querySelectorAll("tr[data-action]")) {
      row.classList.toggle("picked", Number(row.dataset.action) === Number(target.value));
    }
  });

  const slider = document.querySelector(".slider");
  if (!slider) return;
  const { marks, payoffs } = JSON.parse(slider.dataset.grid);
  const [line, box] = slider.querySelectorAll("input");
  const format = new Intl.NumberFormat(document.documentElement.lang, { maximumFractionDigits: 4 });

  function between(values, choice) {
    const upper = Math.max(1, marks.findIndex((mark) => mark >= choice));
    const share = (choice - marks[upper - 1]) / (marks[upper] - marks[upper - 1]);
    return values[upper - 1] + share * (values[upper] - values[upper - 1]);
  }

  function preview() {
    const chosen = box.validity.valid;
    line.classList.toggle("untouched", !chosen);
    if (chosen) line.value = box.value;
    slider.querySelectorAll(".preview").forEach((cell, index) => {
      cell.textContent = chosen ? format.format(between(payoffs[index], box.valueAsNumber)) : "?";
    });
  }

  // A click on the line's hidden starting point changes nothing, and so fires no input event.
  for (const type of ["input", "click"]) {
    line.addEventListener(type, () => {
      box.value = line.value;
      preview();
    });
  }
  box.addEventListener("input", preview);
})();
