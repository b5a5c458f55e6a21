// Tells the server that the consent form is open, so that the experimenter can count its readers.
(() => {
  const REPORT_MS = 10000;
  const facts = document.getElementById("consent-facts");
  const address = location.href;
  const report = (state) => new URLSearchParams({ ...facts.dataset, consent_form: state });

  async function stillOpen() {
    if (!facts.isConnected) return; // another page has taken the form's place
    setTimeout(stillOpen, REPORT_MS);
    const answer = await fetch(address, { method: "POST", body: report("open") }).catch(() => null);
    // Status 205 means that the session has started or the fee has changed, so the form is out of date.
    if (answer?.status === 205 && facts.isConnected) dispatchEvent(new Event("lab:stale"));
  }

  setTimeout(stillOpen, 2000);
  addEventListener("pagehide", () => facts.isConnected && navigator.sendBeacon(address, report("closed")));
})();
