// The Print tab.

export { tab } from "../files.js";
