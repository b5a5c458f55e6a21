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
    showControls();
  }

  async function send(event) {
    event.preventDefault();
    const { target: form, submitter: button } = event;
    if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
    const body = new URLSearchParams(new FormData(form, button));
    button.disabled = true; // a double click must not add the time twice
    setTimeout(() => (button.disabled = false), 1000);
    const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
    const done = response?.ok && !response.url.endsWith("/login");
    refusal.hidden = done;
    refusal.textContent = response?.status === 400 ? await response.text() : "That was not done. Reload this page.";
    await refresh();
  }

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
