// The Map tab.

export { tab } from "../files.js";
