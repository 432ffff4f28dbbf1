// The data is packed in parts, so that a large report opens as fast as a small one.

/** @param {string} id */
async function unpack(id) {
  const letters = atob(document.getElementById(`part-${id}`)?.textContent ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** @type {Map<string, ReturnType<typeof unpack>>} */
const unpacked = new Map();

/**
 * @template {keyof Parts} Id
 * @param {Id} id
 * @returns {Promise<Parts[Id]>}
 */
function part(id) {
  const known = unpacked.get(id) ?? unpack(id);
  unpacked.set(id, known);
  return known;
}
