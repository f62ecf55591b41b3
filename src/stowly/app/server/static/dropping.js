/** Call `onFiles` with the files dropped on `target`, which has the class "dropping" while they hover. */
export function acceptDrops(target, onFiles) {
  target.addEventListener("dragover", ({ dataTransfer }) =>
    target.classList.toggle("dropping", dataTransfer.types.includes("Files")),
  );
  target.addEventListener("dragleave", () => target.classList.remove("dropping"));
  target.addEventListener("drop", (event) => {
    target.classList.remove("dropping");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    onFiles([...event.dataTransfer.files]);
  });
}

/** Call `onFiles` with the files chosen in `input`, even if they are the same as last time. */
export function acceptChoices(input, onFiles) {
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) onFiles(files);
  };
}
