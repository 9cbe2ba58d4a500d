// Threads need a cross-origin isolated page. Served without these headers, the playground runs on one thread.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default { base: "./", server: { headers }, preview: { headers } };
