export { default as JSON5 } from "json5";
