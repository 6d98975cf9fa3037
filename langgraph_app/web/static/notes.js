// Notes on sentences and sections. They gather in one dialog, and are sent together.
import { all, byId, counted } from "./desk.js";
import { chosenEvidence, commands, keys } from "./proof.js";

const dialog = document.querySelector("dialog.notes");

export const noteCount = () => all("textarea", dialog).filter((field) => field.value.trim()).length;

/** A sentence's button has no label of its own: its card holds the sentence. */
function fieldFor({ name, label = `“${chosenEvidence().querySelector(".claim").textContent}”` }) {
  if (byId(name)) return byId(name);
  const row = byId("new-note").content.firstElementChild.cloneNode(true);
  Object.assign(row.querySelector("label"), { htmlFor: name, textContent: label });
  byId("placed-notes").append(row);
  return Object.assign(row.querySelector("textarea"), { id: name, name });
}

function tidy() {
  for (const field of all("#placed-notes textarea")) if (!field.value) field.parentNode.remove();
  byId("note-count").hidden = !noteCount();
  byId("note-count").firstElementChild.textContent = counted(noteCount(), "unsent note");
}

function requireNotes(event) {
  byId("notes").setCustomValidity(noteCount() ? "" : "Say what the writer should change.");
  if (!byId("notes").reportValidity()) event.preventDefault();
}

Object.assign(commands, {
  note(button = chosenEvidence()?.querySelector("[data-command=note]")) {
    const field = button ? fieldFor(button.dataset) : byId("notes");
    dialog.showModal();
    field.focus();
  },
  edit: () => chosenEvidence()?.querySelector("[data-edit]").click(),
});
Object.assign(keys, { r: "note", e: "edit" });

dialog.querySelector("[data-send]")?.addEventListener("click", requireNotes);
dialog.addEventListener("close", tidy);
for (const kind of ["input", "close"]) dialog.addEventListener(kind, () => byId("notes").setCustomValidity(""));
