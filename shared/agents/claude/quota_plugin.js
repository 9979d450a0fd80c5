// Passes each measurement of the session to its vord-wrap, through the command of vord's hooks,
// which is defined above as HOOK_COMMAND. It uses no network, and Claude never waits for it.

export function register(on) {
  on("session.measure", ($, event, next) => {
    // An error would be shown in the conversation.
    forward($, event).catch(() => {});
    return next(event);
  });
}

async function forward($, { context, rateLimits, changed }) {
  // A background job finds its session by a route, and need not have the variable.
  if (!(await $.env.get("VORD_HOOK")) && !(await $.env.get("CLAUDE_JOB_DIR"))) return;
  const measure = { context, rateLimits, changed };
  await $.process.run(["/bin/sh", "-c", HOOK_COMMAND], {
    stdin: JSON.stringify({ session_id: await $.session.id(), vord_measure: measure }),
    env: { CLAUDE_PLUGIN_ROOT: `${$.plugin.root}/../claude` },
    timeoutMs: 2000,
  });
}
