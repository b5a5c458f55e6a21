// The "create session" page: each config's design in words, and the fields of its treatments.
for (const summary of document.querySelectorAll("section[data-config]")) {
  const menu = summary.querySelector("select");
  if (menu) followTreatment(menu, summary.dataset.config);
  followForm(summary, summary.dataset.config);
}

// Keeps the words and the link to the preview true of what the form holds.
function followForm(summary, config) {
  const TYPING_PAUSE_MS = 400;
  const form = summary.closest("form");
  const words = summary.querySelector("[data-source]");
  const link = summary.querySelector("a");
  let timer, latest;

  async function showWords(query) {
    const answer = await fetch(`${words.dataset.source}?${query}`, { redirect: "error" }).catch(() => null);
    const html = answer?.ok ? await answer.text() : "<p>The server does not answer, or you are logged out.</p>";
    if (query === latest) words.innerHTML = html;
  }

  function update() {
    if (form.elements.session_config.value !== config) return;
    const isOurs = ([name]) => name.startsWith(`${config}.`) || ["session_config", "num_participants"].includes(name);
    link.search = latest = String(new URLSearchParams([...new FormData(form)].filter(isOurs)));
    clearTimeout(timer);
    timer = setTimeout(showWords, TYPING_PAUSE_MS, latest);
  }

  for (const type of ["input", "change"]) form.addEventListener(type, update);
  addEventListener("pageshow", update);
}

// Shows the values of the selected treatment, and marks changes to it.
function followTreatment(menu, config) {
  const defining = menu.dataset.defining.split(" ");
  const valuesOf = (option) => JSON.parse(option.dataset.values);
  const isBox = (field) => field.type === "checkbox";
  // A value of null depends on the treatment that will be drawn.
  const holds = (field, value) => (isBox(field) ? field.checked === Boolean(value) : field.value === (value ?? ""));
  let shown = valuesOf(menu.selectedOptions[0]);

  function fields() {
    const keys = Object.keys(shown).filter((key) => key !== "treatment");
    return keys.map((key) => [key, document.getElementById(`${config}.${key}`)]).filter(([, field]) => field);
  }

  function noteFor(key, field) {
    if (shown[key] === null) return "The treatment sets this. To change it, choose a treatment.";
    if (holds(field, shown[key]) || !defining.includes(key)) return "";
    const own = menu.value ? `The treatment ${menu.value} has` : "The treatments have";
    return `${own} ${shown[key] === "" ? "no value here" : shown[key]}. The session's treatment will be named as changed.`;
  }

  function showNotes() {
    for (const [key, field] of fields()) {
      const note = field.nextElementSibling ?? field.parentElement.appendChild(document.createElement("div"));
      note.className = holds(field, shown[key]) ? "form-text" : "form-text text-danger";
      note.textContent = noteFor(key, field);
      field.indeterminate = shown[key] === null && holds(field, null);
    }
  }

  menu.addEventListener("change", () => {
    const next = valuesOf(menu.selectedOptions[0]);
    for (const [key, field] of fields()) {
      if (!holds(field, shown[key])) continue; // what the experimenter has typed stays
      if (isBox(field)) field.checked = Boolean(next[key]);
      else field.value = next[key] ?? "";
    }
    shown = next;
    showNotes();
  });
  menu.form.addEventListener("input", (event) => event.target !== menu && showNotes());
  // After Back, the browser restores the menu and the fields without a change event.
  addEventListener("pageshow", () => {
    shown = valuesOf(menu.selectedOptions[0]);
    showNotes();
  });
}
