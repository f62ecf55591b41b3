// A document and the uploads that it names, kept in the browser so that they outlive the page.

const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Storage {
  #name;
  #database;

  static remove(name) {
    indexedDB.deleteDatabase(name);
  }

  constructor(name) {
    this.#name = name;
  }

  /** What was last saved: { document, uploads }, where `uploads` is a Map by id. */
  async load() {
    const [documents, uploads] = await this.#stores("readonly");
    const [document, all] = await Promise.all([result(documents.get("current")), result(uploads.getAll())]);
    return { document, uploads: new Map(all.map((upload) => [upload.id, upload])) };
  }

  /** Uploads are large, so each is written once and deleted when no longer named. All of this happens, or none. */
  async save(document, named) {
    const [documents, uploads] = await this.#stores("readwrite");
    documents.put(document, "current");
    const stored = await result(uploads.getAllKeys());
    for (const id of stored) if (!named.some((upload) => upload.id === id)) uploads.delete(id);
    for (const upload of named) if (!stored.includes(upload.id)) uploads.put(upload);
    await new Promise((resolve, reject) => {
      uploads.transaction.oncomplete = resolve;
      uploads.transaction.onabort = () => reject(uploads.transaction.error);
    });
  }

  /** What is being saved is still written. */
  close() {
    this.#database?.then(
      (database) => database.close(),
      () => {},
    );
  }

  async #stores(mode) {
    this.#database ??= this.#open();
    const transaction = (await this.#database).transaction(["documents", "uploads"], mode);
    return [transaction.objectStore("documents"), transaction.objectStore("uploads")];
  }

  #open() {
    const request = indexedDB.open(this.#name, 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("documents");
      request.result.createObjectStore("uploads", { keyPath: "id" });
    };
    return result(request);
  }
}
