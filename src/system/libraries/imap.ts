export { ImapFlow } from "imapflow";
