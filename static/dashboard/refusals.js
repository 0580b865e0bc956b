// Chooses the words for a failure. The server's message is for agents; `for_people` comes with it where it can help.

const STALE = "Someone else changed this in the meantime, so nothing was done. You now see it as it is.";

// Messages with these codes name arguments and tools, so they are never shown.
const BY_CODE = {
  invalid_argument: "The server did not accept that. Check what you entered, or the page's address.",
  limit_exceeded: "That is more than the server takes at once. Shorten it.",
  schema_violation: "That does not fit this memory's schema.",
  duplicate: "Another entry says the same already.",
  ambiguous_supersede: "Several entries come near. Open the one to supersede.",
  not_found: "There is no such entry. If it was deleted, Health lists it.",
  conflict: "Someone else changed this in the meantime.",
};

export const isOutOfReach = ({ code, reply }) => code === "not_found" && reply?.argument === "space";
export const isReadOnly = ({ code, reply }) => code === "forbidden" && reply?.reason === "read_only";

/** Why any call failed, in a sentence or two for people. */
export function inPlainWords(error) {
  const { code, message, reply } = error;
  if (!reply) return "Something went wrong on this page. Reload it, and try again.";
  if (code === "unauthorized") return "Your login has ended. Reload to log in.";
  if (isOutOfReach(error)) return "That space is not shared with you, or no longer.";
  if (isReadOnly(error)) return "You may only read here.";
  return reply.for_people ?? BY_CODE[code] ?? message;
}

/** For a change that failed. `stale` says that the page shows a state that is gone. */
export function refusal(error) {
  if (isOutOfReach(error)) return { text: "That space is no longer shared, so nothing was done.", stale: true };
  if (isReadOnly(error)) return { text: "You may no longer write there, so nothing was done.", stale: true };
  if (error.code === "unreachable") {
    return { text: "The server did not answer, so this may or may not have been done. Reload to see." };
  }
  const stale = ["conflict", "not_found"].includes(error.code);
  return { text: stale ? (error.reply.for_people ?? STALE) : inPlainWords(error), stale };
}
