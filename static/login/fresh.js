// These pages depend on who is logged in, so one that Back brings out of the browser's cache asks the server again.

addEventListener("pageshow", (event) => event.persisted && location.reload());
