import { App } from "./app/App";
import { start } from "./app/start";
import { expectSession } from "./features/events/stream";
import { basePath } from "./lib/urls";

const openChatId = /^\/t\/([\da-f-]{36})$/.exec(location.pathname.slice(basePath().length))?.[1];
if (openChatId) expectSession(openChatId);

start(<App />);
