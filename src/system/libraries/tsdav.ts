export { davRequest } from "tsdav";
