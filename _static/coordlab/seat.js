// Keeps a page in touch with the server: the countdown, the end of a wait, and a takeover.
(() => {
  const seat = document.getElementById("seat");
  if (!seat) return;
  const timer = document.getElementById("timer");
  const waiting = document.getElementById("waiting");
  const offline = document.getElementById("offline");
  let endsAt = null;
  let leaving = false;

  function showTime() {
    const left = endsAt === null ? 0 : Math.ceil((endsAt - performance.now()) / 1000);
    timer.hidden = left <= 0 || !offline.hidden;
    timer.classList.toggle("urgent", left <= 15);
    timer.querySelector("b").textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  }

  function follow(status) {
    if (leaving) return;
    // Asking for a page takes the seat back, so an absent person's page must never do it alone.
    if (waiting && !status.away && status.progress > Number(waiting.dataset.progress)) {
      leaving = true;
      location.replace(location.pathname);
      return;
    }
    endsAt = status.deadline === null ? null : performance.now() + 1000 * status.deadline;
    document.getElementById("away").hidden = !status.away;
    document.body.classList.toggle("away", status.away);
    const count = document.getElementById("ready-count");
    if (count) count.textContent = status.waiting;
    showTime();
  }

  function connect(failures = 0) {
    const socket = new WebSocket(location.origin.replace("http", "ws") + seat.dataset.socket);
    socket.onmessage = (event) => {
      failures = 0;
      offline.hidden = true;
      follow(JSON.parse(event.data));
    };
    socket.onclose = () => {
      offline.hidden = failures === 0;
      setTimeout(connect, failures < 10 ? 1000 : 3000, failures + 1);
    };
  }

  // A form sent while the server is down would replace this page with the browser's error page.
  document.getElementById("form").addEventListener("submit", (event) => {
    if (leaving || !offline.hidden) return event.preventDefault();
    leaving = true;
    setTimeout(() => (leaving = false), 5000);
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  follow(JSON.parse(seat.dataset.status));
  setInterval(showTime, 500);
  connect();
})();
