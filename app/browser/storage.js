// @ts-check
// A browser may forbid storage, and storage may be full. Then nothing is found, and `set` says false.
import { BASE } from "./facts.js";

/** @param {"sessionStorage" | "localStorage"} kind @param {string} prefix */
function guarded(kind, prefix) {
  /** @type {<T>(use: (storage: Storage) => T) => T | null} */
  function attempt(use) {
    try {
      return use(window[kind]);
    } catch {
      return null;
    }
  }
  return {
    /** @type {(key: string) => string | null} */
    get: (key) => attempt((storage) => storage.getItem(prefix + key)),
    /** @type {(key: string, value: string) => boolean} */
    set: (key, value) => attempt((storage) => storage.setItem(prefix + key, value)) !== null,
    /** @type {(key: string) => void} */
    remove: (key) => attempt((storage) => storage.removeItem(prefix + key)),
  };
}

export const tabStorage = guarded("sessionStorage", BASE.pathname);
export const browserStorage = guarded("localStorage", "");
