// Keeps the experimenter's overview current, and sends commands without leaving it.
(() => {
  const overview = document.getElementById("overview");
  const refusal = document.getElementById("refusal");

  function showControls() {
    const states = overview.querySelector("[data-states]").dataset.states.split(" ");
    for (const control of document.querySelectorAll("[data-if]")) {
      control.hidden = !states.includes(control.dataset.if);
    }
  }

  async function refresh() {
    const response = await fetch(overview.dataset.source, { redirect: "error" }).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => null));
    document.getElementById("stale").hidden = Boolean(html);
    if (html) overview.innerHTML = html;
    // The fee and the time limits can change while this page is open.
    for (const latest of overview.querySelectorAll("template[data-design]")) {
      const list = document.querySelector(`ul[data-design="${latest.dataset.design}"]`);
      if (list.innerHTML !== latest.innerHTML) list.innerHTML = latest.innerHTML;
    }
    showControls();
  }

  // Returns the server's answer, or null after showing why the command was refused.
  async function post(fields) {
    const body = new URLSearchParams({ ...fields, csrftoken: document.querySelector("[name=csrftoken]").value });
    const response = await fetch(overview.dataset.source, { method: "POST", body }).catch(() => null);
    const accepted = Boolean(response?.ok) && !response.url.endsWith("/login");
    refusal.hidden = accepted;
    if (accepted) return response.text();
    refusal.textContent = response?.status === 400 ? await response.text() : "That was not done. Reload this page.";
    return null;
  }

  // The server words the question, so that it names the person whom the command would really affect.
  async function command(button, fields) {
    button.disabled = true; // a double click must not add the time twice
    const question = await post({ ...fields, ask: "yes" });
    const agreed = question !== null && (question === "" || confirm(question));
    const done = agreed && (await post({ ...fields, confirmed: question })) !== null;
    setTimeout(() => (button.disabled = false), done ? 1000 : 0);
    refresh();
    return done;
  }

  async function send(event) {
    event.preventDefault();
    const { target: form, submitter: button } = event;
    const done = await command(button, Object.fromEntries(new FormData(form, button)));
    // A seat's number must not linger, or the next command could hit the wrong person.
    if (done && form.elements.seat) form.reset();
  }

  overview.addEventListener("click", ({ target }) => {
    if (target.dataset.admit) command(target, { command: "admit", label: target.dataset.admit });
  });
  for (const form of document.querySelectorAll(".lab-control form")) {
    form.addEventListener("submit", send);
    // Enter would press a form's first button, which need not be the one that was meant.
    form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  }
  showControls();
  (async () => {
    while (true) {
      await new Promise((resume) => setTimeout(resume, 2000));
      await refresh();
    }
  })();
})();
