export { got } from "got";
