import { App } from "./app/App";
import { headStart } from "./app/headStart";
import { start } from "./app/start";

headStart();
start(<App />);
