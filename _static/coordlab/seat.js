// Keeps a page in touch with the server: the countdown, the end of a wait, a pause and a takeover.
(() => {
  const SILENCE_MS = 15000;
  const NOT_YOUR_SEAT = 4404;
  const byId = (id) => document.getElementById(id);
  const title = document.title;
  let seat, step, fee, socket, endsAt, heardAt, latest;
  let failures = 0;

  const isGuest = () => "guest" in seat.dataset;
  const reload = () => (isGuest() ? location.replace(location.pathname) : dispatchEvent(new Event("lab:stale")));

  function showTime() {
    const timer = byId("timer");
    if (!seat || !timer) return;
    const left = endsAt === null ? 0 : Math.ceil((endsAt - performance.now()) / 1000);
    // A page with a timeout of its own shows oTree's timer.
    timer.hidden = left <= 0 || !byId("offline").hidden || Boolean(document.querySelector(".otree-timer"));
    timer.classList.toggle("urgent", left <= 15);
    timer.querySelector("b").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  }

  function show(status) {
    // Asking for a page takes the seat back, so an absent person's page must never do it alone.
    if (status.step > step && !status.away) return reload();
    // A page that names the fee is loaded again when the fee changes, unless answers would be lost.
    const hasAnswers = document.querySelector("#form input:not([type=hidden])");
    if (status.step === step && status.fee !== fee && !status.away && !hasAnswers) return reload();
    endsAt = status.deadline === null ? null : performance.now() + 1000 * status.deadline;
    byId("paused").hidden = !status.paused;
    document.body.classList.toggle("away", status.away === "playing");
    for (const notice of seat.querySelectorAll("[data-away]")) notice.hidden = notice.dataset.away !== status.away;
    if (status.waiting) {
      for (const reason of document.querySelectorAll("[data-waiting]")) reason.hidden = reason.dataset.waiting !== status.waiting;
    }
    if (byId("ready-count")) byId("ready-count").textContent = status.ready;
    if (byId("missing-count")) byId("missing-count").textContent = status.missing;
    dispatchEvent(new CustomEvent("lab:status", { detail: status }));
    showTime();
  }

  function connect() {
    if (socket) {
      socket.onclose = socket.onmessage = null;
      socket.close();
    }
    socket = latest = null;
    if (!seat) return;
    const own = (socket = new WebSocket(location.origin.replace("http", "ws") + seat.dataset.socket));
    heardAt = Date.now();
    own.onmessage = (event) => {
      own.send("here"); // timers are slowed in a background tab, and this is not
      [heardAt, failures, latest] = [Date.now(), 0, JSON.parse(event.data)];
      byId("offline").hidden = true;
      show(latest);
    };
    own.onclose = ({ code }) => {
      // The seat of someone who has left may go to another. They still need their earnings page.
      if (code === NOT_YOUR_SEAT && byId("amount")) return void (socket = seat = null);
      if (code === NOT_YOUR_SEAT) return reload();
      if (failures++) byId("offline").hidden = false;
      setTimeout(() => own === socket && connect(), failures < 10 ? 1000 : 3000);
    };
  }

  // Someone who waits for a group to fill may be in another tab for many minutes.
  function hasJustLeftQueue() {
    try {
      const wasQueueing = sessionStorage.queueing;
      sessionStorage.queueing = byId("missing-count") ? "yes" : "";
      return wasQueueing && !sessionStorage.queueing;
    } catch {
      return false; // the browser stores nothing for any site
    }
  }

  function chime() {
    const audio = new AudioContext();
    [660, 880, 660, 880].forEach((frequency, beat) => {
      const tone = new OscillatorNode(audio, { frequency });
      tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
      tone.start(0.25 * beat);
      tone.stop(0.25 * beat + 0.2);
    });
  }

  function signalTurn() {
    const asks = seat && document.querySelector("#form :is(button, input[type=submit])");
    const waitIsOver = hasJustLeftQueue();
    const calling = document.hidden && (asks || waitIsOver);
    if (calling && waitIsOver) setTimeout(chime);
    document.title = calling ? `● ${seat.dataset.turn}` : title;
    const dot = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'><circle cx='1' cy='1' r='1' fill='orangered'/></svg>";
    const icon = document.querySelector("link[rel=icon][data-lab]");
    if (icon) icon.href = calling ? `data:image/svg+xml,${encodeURIComponent(dot)}` : "data:,";
  }

  function begin() {
    seat = byId("seat");
    if (!seat || !socket?.url.endsWith(seat.dataset.socket)) connect();
    signalTurn();
    if (!seat) return;
    const status = JSON.parse(seat.dataset.status);
    ({ step, fee } = status);
    show(latest?.step > step ? latest : status);
  }

  function beginAsGuest() {
    // Many apps end on a page with no way on, and the earnings come after it.
    const form = byId("form");
    const hasButton = form?.querySelector("button:not([type=button]), input[type=submit]");
    if (byId("last-page") && form && !hasButton) form.append(byId("last-page").content);
    begin();
  }

  setInterval(() => {
    if (socket && Date.now() - heardAt > SILENCE_MS) {
      byId("offline").hidden = false;
      connect();
    }
    showTime();
  }, 500);
  addEventListener("online", connect);
  addEventListener("lab:page", begin);
  document.addEventListener("visibilitychange", () => document.hidden || signalTurn());
  if (byId("seat") && "guest" in byId("seat").dataset) {
    // The page's own form is on its way to the next page, and a reload would cut it off.
    addEventListener("beforeunload", () => (step = Infinity));
    beginAsGuest();
  }
})();
