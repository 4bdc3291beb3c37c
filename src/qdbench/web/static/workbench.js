// Every page works without this. It adds live progress and a few conveniences.
const progress = document.querySelector("progress[data-status]");
async function poll() {
  const status = document.getElementById("status");
  try {
    const run = await (await fetch(progress.dataset.status)).json();
    if (!["queued", "running"].includes(run.status)) return location.reload();
    if (run.progress) progress.value = run.progress;
    status.textContent = run.status === "queued" ? "Queued…" : `Running… ${Math.floor(100 * run.progress)}%`;
  } catch {
    status.textContent = "The workbench does not answer.";
  }
  setTimeout(poll, 400);
}
if (progress) poll();

const rows = document.getElementById("rows");
const clear = (row) => row.querySelectorAll("input").forEach((input) => (input.value = ""));
rows?.addEventListener("click", (event) => event.target.matches(".clear") && clear(event.target.closest("tr")));
document.getElementById("add-row")?.addEventListener("click", () => {
  const row = rows.appendChild(rows.lastElementChild.cloneNode(true));
  clear(row);
  row.cells[0].textContent = rows.children.length;
  row.querySelectorAll("[aria-label]").forEach((each) => (each.ariaLabel = each.ariaLabel.replace(/\d+$/, rows.children.length)));
  row.querySelector("input").focus();
});
document.getElementById("tick-all")?.addEventListener("change", (event) =>
  document.querySelectorAll("[name=ticked]").forEach((box) => (box.checked = event.target.checked)));
const chosen = document.getElementById("chosen");
chosen?.closest("form").addEventListener("change", () => {
  const here = document.querySelectorAll("[name=ticked]:checked").length;
  chosen.textContent = (Number(chosen.dataset.elsewhere) + here).toLocaleString("en");
});
// Elsewhere in this form, Enter only saves.
document.getElementById("run")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  event.currentTarget.querySelector("button").click();
});
