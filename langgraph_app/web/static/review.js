// Deciding: approve, reject, edit and vouch. Whatever was typed survives a reload or a lost race.
import { all, ask, byId, every } from "./desk.js";
import { chosenEvidence, chosenSentence, commands, keys } from "./proof.js";

const form = byId("decision");
const shownText = form.elements.text_sha256.value;
const fieldsOf = (editor) => all("[data-shown]", editor);
const editors = () => all(".editor:enabled");
const edited = () => editors().flatMap(fieldsOf).filter((f) => f.value !== f.dataset.shown);
const vouches = () => all("[name=vouch]:checked");
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** The section of the button that was pressed, or for a key, of the chosen sentence. */
const sectionOf = (button) => (button ?? chosenSentence())?.closest("[data-section]");

function setOpen(editor, open) {
  editor.disabled = editor.hidden = !open;
  if (!open) for (const field of fieldsOf(editor)) field.value = field.dataset.shown;
  update();
}

function update() {
  if (!byId("approving")) return;
  const editing = edited().length > 0;
  byId("approving").hidden = editing;
  byId("recheck").hidden = !editing;
}

function say(id, number, text) {
  byId(id).hidden = !number;
  byId(id).textContent = text;
}

function keep() {
  const kept = {
    text: shownText,
    notes: byId("notes").value,
    section: byId("section").value,
    edits: edited().map((field) => [field.id, field.value]),
    vouches: vouches().map((box) => box.value),
  };
  sessionStorage.setItem(form.dataset.run, JSON.stringify(kept));
  update();
}

function restore() {
  const kept = JSON.parse(sessionStorage.getItem(form.dataset.run));
  if (!kept) return;
  if (!byId("notes").value) {
    byId("notes").value = kept.notes;
    byId("section").value = kept.section;
  }
  if (kept.text !== shownText) {
    // Laid over a newer text, an old edit would undo someone else's work. It is only shown.
    byId("unsent").hidden = !kept.edits.length;
    byId("unsent").lastElementChild.value = kept.edits.map(([, value]) => value).join("\n\n");
    return;
  }
  for (const box of all("[name=vouch]")) box.checked ||= kept.vouches.includes(box.value);
  for (const [id, value] of kept.edits) {
    byId(id).value = value;
    setOpen(byId(id).closest(".editor"), true);
  }
}

const deciding = {
  vouch: () => chosenEvidence()?.querySelector("[name=vouch]")?.click(),
  edit(button) {
    const editor = (sectionOf(button) ?? form).querySelector(".editor");
    commands.dismiss();
    setOpen(editor, true);
    editor.querySelector("textarea").focus({ preventScroll: true });
    editor.scrollIntoView({ block: "nearest" });
  },
  discard(button) {
    setOpen(button.closest(".editor"), false);
    sectionOf(button).querySelector("[data-command=edit]").focus();
    keep();
  },
  reject(button) {
    const section = sectionOf(button)?.dataset.section;
    if (!byId("notes").value) byId("section").value = section ?? "";
    byId("reject").showModal();
  },
  approve() {
    if (edited().length || !byId("approve")) return byId("recheck").focus();
    const unseen = all("[data-doubtful]:not(.seen)").length;
    say("unseen", unseen, `You have not looked at ${counted(unseen, "doubtful claim")}.`);
    say("vouching", vouches().length, `You are vouching for ${counted(vouches().length, "sentence")}.`);
    byId("approve").showModal();
  },
};

function sendOrClose(event) {
  const within = event.target.closest("#reject, .editor");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    within?.querySelector("[name=action]").click();
  } else if (event.key === "Escape" && within?.matches(".editor")) {
    const untouched = fieldsOf(within).every((field) => field.value === field.dataset.shown);
    if (untouched) deciding.discard(within);
  }
}

function requireNotes(event) {
  if (event.submitter?.value !== "reject" || byId("notes").value.trim()) return;
  event.preventDefault();
  byId("notes").setCustomValidity("Say what the writer should change.");
  byId("notes").reportValidity();
}

async function stillWaiting() {
  const answer = await ask(form.dataset.waiting);
  if (answer?.status !== 200 || answer.redirected || form.ariaBusy) return;
  byId("overtaken").hidden = answer.text === form.elements.review.value;
}

if (byId("reject")) {
  Object.assign(commands, deciding);
  Object.assign(keys, { v: "vouch", e: "edit", r: "reject", a: "approve" });
  const clearComplaint = () => byId("notes").setCustomValidity("");
  byId("notes").addEventListener("input", clearComplaint);
  byId("reject").addEventListener("close", clearComplaint);
  form.addEventListener("input", keep);
  form.addEventListener("keydown", sendOrClose);
  form.addEventListener("submit", requireNotes);
  restore();
  update();
}
every(5000, stillWaiting);
