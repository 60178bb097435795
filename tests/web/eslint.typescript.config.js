import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [{ ignores: ["**/build/", "**/schema.ts"] }, js.configs.recommended, ...typescript.configs.strict];
