// Keeps the experimenter's overview current.
(() => {
  const overview = document.getElementById("overview");
  const start = document.getElementById("start");

  async function refresh() {
    start.hidden = overview.querySelector("[data-started=true]") !== null;
    await new Promise((resume) => setTimeout(resume, 2000));
    const response = await fetch(overview.dataset.source, { redirect: "error" }).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => null));
    document.getElementById("stale").hidden = Boolean(html);
    if (html) overview.innerHTML = html;
    refresh();
  }

  start.addEventListener("submit", (event) => {
    if (!confirm("Start now? Unclaimed seats go to agents for the whole session.")) event.preventDefault();
  });
  refresh();
})();
